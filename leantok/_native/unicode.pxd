# General categories of Unicode 16, from the table that `tables/categories.py` generates.

from libc.stdint cimport uint32_t

cdef extern from "categories.h" nogil:
    enum:  # in this order, so that a group is a range
        Cn "CATEGORY_Cn"
        Cc "CATEGORY_Cc"
        Cf "CATEGORY_Cf"
        Cs "CATEGORY_Cs"
        Co "CATEGORY_Co"
        Lu "CATEGORY_Lu"
        Ll "CATEGORY_Ll"
        Lt "CATEGORY_Lt"
        Lm "CATEGORY_Lm"
        Lo "CATEGORY_Lo"
        Mn "CATEGORY_Mn"
        Mc "CATEGORY_Mc"
        Me "CATEGORY_Me"
        Nd "CATEGORY_Nd"
        Nl "CATEGORY_Nl"
        No "CATEGORY_No"
        Pc "CATEGORY_Pc"
        Pd "CATEGORY_Pd"
        Ps "CATEGORY_Ps"
        Pe "CATEGORY_Pe"
        Pi "CATEGORY_Pi"
        Pf "CATEGORY_Pf"
        Po "CATEGORY_Po"
        Sm "CATEGORY_Sm"
        Sc "CATEGORY_Sc"
        Sk "CATEGORY_Sk"
        So "CATEGORY_So"
        Zs "CATEGORY_Zs"
        Zl "CATEGORY_Zl"
        Zp "CATEGORY_Zp"
    int category "leantok_category"(uint32_t code_point)


cdef inline bint is_letter(uint32_t code_point) noexcept nogil:
    return Lu <= category(code_point) <= Lo


cdef inline bint is_mark(uint32_t code_point) noexcept nogil:
    return Mn <= category(code_point) <= Me


cdef inline bint is_number(uint32_t code_point) noexcept nogil:
    return Nd <= category(code_point) <= No


cdef inline bint is_space(uint32_t code_point) noexcept nogil:
    """The White_Space property. Python's `str.isspace` also takes U+001C to U+001F."""
    return 9 <= code_point <= 13 or code_point == 0x85 or category(code_point) >= Zs
