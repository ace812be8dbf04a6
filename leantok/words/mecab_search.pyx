"""The MeCab engine: which words the lattice gets at each position, and the cheapest path through them."""

from libc.stdint cimport int32_t, uint32_t, uint64_t

from leantok._native.buffer cimport Buffer, append, release
from leantok._native.interrupt cimport check_interrupt
from leantok._native.text cimport Text, char_at, view
from leantok.words.engine cimport Engine, Workspace, close_workspace, emit, open_workspace, token_ends
from leantok.words.lexicon cimport Lexicon, Walk, advance, at_word, start_walk
from leantok.words.mecab_dictionary cimport (
    Entries, Entry, MecabDictionary, always_guesses, groups, look_up, main_class, max_guess, share_class,
    traits_of, unpack_entries
)
from leantok.words.mecab_lattice cimport (
    Lattice, Node, add_node, best_arrival, forget_before, make_room, move_on, node_of, open_lattice, settled_node
)
from leantok.words.mecab_matches cimport Match, Window, find_matches

cdef enum:
    NO_CONTEXT = 0x10000    # no entry has it
    MAX_GUESS = 15          # what `max_guess` can be
    SETTLE_EVERY = 4096     # nodes
    INTERRUPT_EVERY = 64    # settlings
    USER_BONUS = 3000       # what each character takes off a user word's cost
    MAX_BONUSES = 1024      # so that the cost cannot overflow

# Nouns that lend their contexts to user words. A Korean particle depends on whether a consonant ends the word.
MODEL_NOUNS = (("言葉", "나무"), ("言葉", "사람"))


cdef struct Search:
    Text text
    Lattice lattice
    Window window
    bint spaced             # whether whitespace comes before the words that are being added
    size_t left_id          # of the last reading that was added at this position,
    uint64_t best           # and the key of its best predecessor
    Py_ssize_t covered      # the last end of a dictionary word that starts before the current position
    Buffer* readings        # unless NULL, it gets each token's entry, or NULL for whitespace


cdef class MecabEngine(Engine):
    """MeCab's words under `dictionary`, with the whitespace that MeCab skips as tokens of its own."""

    cdef MecabDictionary dictionary
    cdef Lexicon user_words     # or None
    cdef Entries nouns[2]       # for a user word that ends in a vowel, and in a consonant

    def __cinit__(self, MecabDictionary dictionary not None, Lexicon user_words=None):
        cdef Entries found
        self.dictionary = dictionary
        self.user_words = user_words
        for i, nouns in enumerate(MODEL_NOUNS):
            self.nouns[i] = cheapest(dictionary.guesses[0])
            for noun in nouns:
                found = look_up(&dictionary.known, noun.encode())
                if found.count:
                    self.nouns[i] = cheapest(found)

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil:
        self.search(text, work, NULL)
        return text.length

    def features(self, text, ends):
        """The features of each token. One that is not the dictionary's own word gets a part of speech alone."""
        cdef Text whole = view(text)
        cdef Workspace work
        cdef Buffer readings = Buffer(NULL, 0, 0)
        cdef Py_ssize_t start = 0, end, found = 0, found_start = 0
        cdef const Entry* entry
        cdef list result = []
        open_workspace(&work)
        try:
            with nogil:
                self.search(whole, &work, &readings)
            for end in ends:
                if not start < end <= whole.length:
                    raise ValueError(f"token end {end} is out of order")
                while token_ends(&work)[found] <= start:
                    found_start = token_ends(&work)[found]
                    found += 1
                entry = (<const Entry**>readings.data)[found]
                if entry == NULL:
                    result.append(())
                elif found_start == start and token_ends(&work)[found] == end:
                    result.append(self.describe(entry, text[start:end]))
                else:
                    result.append(part_of_speech(self.dictionary.features_of(entry), text[start:end], None))
                start = end
            return result
        finally:
            release(&readings)
            close_workspace(&work)

    cdef tuple describe(self, const Entry* entry, str word):
        features = self.dictionary.features_of(entry)
        for i in range(2):
            if entry == self.nouns[i].first and word not in MODEL_NOUNS[i] and self.user_words is not None:
                return part_of_speech(features, word, MODEL_NOUNS[i])
        return features

    cdef int search(self, Text text, Workspace* work, Buffer* readings) except -1 nogil:
        cdef Search search
        cdef Lattice* lattice = &search.lattice
        cdef Py_ssize_t start, settlings = 0
        cdef size_t settle_at = SETTLE_EVERY
        cdef uint32_t node
        search.text, search.readings = text, readings
        search.window.stop = search.covered = 0
        open_lattice(lattice, work)
        while True:
            start = self.skip_spaces(text, lattice.position)
            search.spaced = start > lattice.position
            if start < text.length:
                if lattice.furthest <= lattice.position:
                    lattice.position = start  # so that the ring need not span the whitespace
                self.add_words(&search, start)
            if lattice.furthest <= lattice.position:
                break
            if lattice.node_count >= settle_at:
                node = settled_node(lattice)
                self.emit_path(&search, node)
                forget_before(lattice, node)
                settle_at = 2 * lattice.node_count + SETTLE_EVERY
                settlings += 1
                if settlings % INTERRUPT_EVERY == 0:
                    check_interrupt()
            move_on(lattice)
        self.emit_path(&search, node_of(best_arrival(lattice, self.dictionary.matrix)))
        if lattice.position < text.length:
            emit_token(&search, text.length, NULL)
        return 0

    cdef inline Py_ssize_t skip_spaces(self, Text text, Py_ssize_t start) noexcept nogil:
        return self.run_end(text, start, text.length, self.dictionary.traits[ord(" ")])

    cdef inline Py_ssize_t run_end(self, Text text, Py_ssize_t i, Py_ssize_t stop, uint32_t traits) noexcept nogil:
        """Where the characters from `i` stop sharing a class, each with the one before it."""
        cdef uint32_t following
        while i < stop:
            following = traits_of(self.dictionary.traits, char_at(text, i))
            if not share_class(traits, following):
                break
            traits = following
            i += 1
        return i

    cdef inline int add_words(self, Search* search, Py_ssize_t start) except -1 nogil:
        """Add the words at `start`. The order is MeCab's, since it decides ties: unknown first, then longest first."""
        cdef Window* window = &search.window
        if start >= window.stop:
            find_matches(window, &self.dictionary.known, search.text, start, search.lattice.work)
        cdef uint32_t traits = traits_of(self.dictionary.traits, char_at(search.text, start))
        cdef size_t longest = window.longest[start - window.start]
        cdef const Match* match
        search.left_id = NO_CONTEXT
        if self.user_words is not None:
            self.add_user_words(search, start)
        if not longest or always_guesses(traits):
            self.add_guesses(search, start, traits, longest != 0)
        while longest:
            match = window.matches + longest
            self.add_word(search, unpack_entries(&self.dictionary.known, match.entries), window.start + match.end, 0)
            longest = match.start
        return 0

    cdef int add_guesses(self, Search* search, Py_ssize_t start, uint32_t traits, bint has_word) except -1 nogil:
        """Add the unknown words that char.bin allows at `start`, and at least one unless it `has_word`."""
        cdef Text text = search.text
        cdef Entries entries = self.dictionary.guesses[main_class(traits)]
        cdef Py_ssize_t end = start, run_end = 0, max_group = self.dictionary.max_group
        if not entries.count:
            self.refuse("char.bin", "a character has a class that does not exist")
        if groups(traits):
            run_end = self.run_end(text, start + 1, min(text.length, start + MAX_GUESS + 2 + max_group), traits)
        while end < min(text.length, start + max_guess(traits)) and end + 1 != run_end:
            if not share_class(traits, traits_of(self.dictionary.traits, char_at(text, end))):
                break
            end += 1
        cdef bint grouped = groups(traits) and run_end - start - 1 <= max_group
        if end == start and not grouped and not has_word:
            end += 1
        while end > start:
            self.add_word(search, entries, end, 0)
            end -= 1
        if grouped:
            self.add_word(search, entries, run_end, 0)
        return 0

    cdef int add_user_words(self, Search* search, Py_ssize_t start) except -1 nogil:
        """Add the user words at `start`, at a discount unless a longer word of the dictionary holds them."""
        cdef Text text = search.text
        cdef const Window* window = &search.window
        cdef Walk walk = start_walk(&self.user_words.words)
        cdef size_t match, longest = window.longest[start - window.start]
        cdef Py_ssize_t end = start, longest_end = window.start + window.matches[longest].end if longest else 0
        cdef Entries entries
        cdef int32_t discount
        while end < text.length and advance(&self.user_words.words, &walk, char_at(text, end)):
            end += 1
            if not at_word(&self.user_words.words, &walk) or joins_letters(text, start) or joins_letters(text, end):
                continue
            entries, match = self.nouns[ends_in_consonant(char_at(text, end - 1))], longest
            while match:  # a word that the dictionary knows keeps its readings
                if window.start + window.matches[match].end == end:
                    entries = unpack_entries(&self.dictionary.known, window.matches[match].entries)
                match = window.matches[match].start
            discount = cheapest(entries).first.cost + USER_BONUS * <int32_t>min(end - start, MAX_BONUSES)
            self.add_word(search, entries, end, discount if end > search.covered and end >= longest_end else 0)
        search.covered = max(search.covered, longest_end)
        return 0

    cdef inline int add_word(self, Search* search, Entries entries, Py_ssize_t end, int32_t discount) except -1 nogil:
        """Join each reading of a word to its best predecessor."""
        cdef Lattice* lattice = &search.lattice
        cdef const Entry* entry = entries.first + entries.count
        cdef size_t left_ids = self.dictionary.left_ids, right_ids = self.dictionary.right_ids
        cdef uint32_t cost
        make_room(lattice, entries.count, end)
        lattice.furthest = max(lattice.furthest, end)
        while entry != entries.first:
            entry -= 1
            if entry.left_id >= left_ids or entry.right_id >= right_ids:
                self.refuse("matrix.bin", "a word has a context that it lacks")
            if entry.left_id != search.left_id:
                search.left_id = entry.left_id
                search.best = best_arrival(lattice, self.dictionary.matrix + entry.left_id * right_ids)
            cost = <uint32_t>(entry.cost - discount)
            if search.spaced and entry.part_of_speech < self.dictionary.penalty_count:
                cost += <uint32_t>self.dictionary.space_penalties[entry.part_of_speech]
            add_node(lattice, entry, end, search.best, cost)
        return 0

    cdef int refuse(self, const char* name, const char* reason) except -1 with gil:
        raise self.dictionary.damaged(name.decode(), reason.decode())

    cdef int emit_path(self, Search* search, uint32_t last) except -1 nogil:
        """Emit the words after node 0 up to `last`, and the whitespace before each. It turns their links around."""
        cdef Node* nodes = search.lattice.nodes
        cdef Py_ssize_t start, end = nodes[0].end
        cdef uint32_t node = 0
        while last:
            nodes[last].previous, node, last = node, last, nodes[last].previous
        while node:
            start = self.skip_spaces(search.text, end)
            if start > end:
                emit_token(search, start, NULL)
            end = nodes[node].end
            emit_token(search, end, nodes[node].entry)
            node = nodes[node].previous
        return 0


cdef inline int emit_token(Search* search, Py_ssize_t end, const Entry* entry) except -1 nogil:
    if search.readings:
        append(search.readings, &entry, sizeof(entry))
    return emit(search.lattice.work, end)


cdef Entries cheapest(Entries entries) noexcept nogil:
    """The one entry of least cost."""
    cdef const Entry* best = entries.first
    cdef size_t i
    for i in range(1, entries.count):
        if entries.first[i].cost < best.cost:
            best = entries.first + i
    return Entries(best, 1)


cdef inline bint ends_in_consonant(uint32_t syllable) noexcept nogil:
    return 0xAC00 <= syllable <= 0xD7A3 and (syllable - 0xAC00) % 28 != 0


cdef inline bint joins_letters(Text text, Py_ssize_t gap) noexcept nogil:
    """Whether there is an ASCII letter on both sides of `gap`."""
    if not 0 < gap < text.length:
        return False
    return ord("a") <= char_at(text, gap - 1) | 32 <= ord("z") and ord("a") <= char_at(text, gap) | 32 <= ord("z")


cdef tuple part_of_speech(tuple features, str word, tuple models):
    """Another word's `features` with only the part of speech left, and `word` wherever they spell one of `models`."""
    return features[:2] + tuple([word if models and field in models else "*" for field in features[2:]])
