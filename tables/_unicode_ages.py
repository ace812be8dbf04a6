"""What separates Unicode 16 from the older versions that `tokenizers` normalises by."""


def code_points(ranges: str) -> frozenset[int]:
    """The members of hexadecimal ranges such as "7FD 897-89F"."""
    spans = ([int(end, 16) for end in span.split("-")] for span in ranges.split())
    return frozenset(c for ends in spans for c in range(ends[0], ends[-1] + 1))


# Ranges in which every mark, format character and character with a decomposition is newer than Unicode 9.
AFTER_9 = code_points("""
    7FD 890-89F 8CA-8D3 9FE AFA-AFF B55 C04 C3C CF3 D00 D3B-D3C D81 EBA ECE 1715 180F 1ABF-1ACE 1CF7 1DF6-1DFA 32FF
    A7F2-A7F4 A82C A8FF AB69 105C9-105E4 10781-107BA 10D24-10F85 11070-11074 110C2 110CD 11145-11146 111C9 111CE-111CF
    11241 1133B 11383-113E2 1145E 1182C-11A99 11D31-11F5A 13430-13455 1611E-1612F 16D68-16D6A 16F4F 16F7F-16F87
    16FE4-16FF1 1CCD6-1CF46 1E030-1E5EF 1F16C 1FBF0-1FBF9
""")
# The same for Unicode 8, as far as non-spacing marks and format characters go.
AFTER_8 = AFTER_9 | code_points("""
    8D4-8E2 1885-1886 1DFB A8C5 A9BD 1123E 11438-11446 11C30-11CB6 1E000-1E02A 1E944-1E94A
""")
MARKS_IN_9_ONLY = code_points("1CF2-1CF3")
NONSPACING_IN_8_ONLY = code_points("1734 1171E")
# The characters that join a cluster in Unicode 18, which the pinned `regex` has, and are unassigned in 17.
JOINING_AFTER_17 = code_points("""
    5C8-5C9 B53-B54 1ADE-1ADF 1AEC-1AF0 10ECB-10ECF 10EF0-10EF9 11DF0 1D127-1D128 1D250-1D252 1D25B-1D25C
    1D25F 1D280-1D281
""")
