"""The MeCab engine: which words the lattice gets at each position, and the cheapest path through them."""

from libc.stdint cimport int32_t, uint32_t, uint64_t

from leantok._native.buffer cimport Buffer, append, release
from leantok._native.interrupt cimport check_interrupt
from leantok._native.text cimport Text, char_at, view
from leantok.words.engine cimport (
    Engine, Workspace, close_workspace, emit, open_workspace, scratch, token_count, token_ends
)
from leantok.words.lexicon cimport Lexicon, Walk, advance, at_word, start_walk
from leantok.words.mecab_dictionary cimport (
    Entries, Entry, MecabDictionary, always_guesses, entries_at, groups, look_up, main_class, max_guess, share_class,
    step, traits_of
)
from leantok.words.mecab_lattice cimport (
    Lattice, Node, add_node, best_arrival, forget_before, make_room, move_on, node_of, open_lattice, settled_node
)

cdef enum:
    CANDIDATES = 3          # the scratch buffer that the lattice leaves free
    MAX_WORD = 1024         # characters; it bounds the walk through a damaged double array
    SETTLE_EVERY = 4096     # nodes
    INTERRUPT_EVERY = 64    # settlings
    USER_BONUS = 3000       # what each character takes off a user word's cost

# Nouns that lend their contexts to user words. A Korean particle depends on whether a consonant ends the word.
MODEL_NOUNS = (("言葉", "나무"), ("言葉", "사람"))


cdef struct Candidate:      # a stretch of text that may be a word, with its readings
    Entries entries
    Py_ssize_t end
    int32_t discount


cdef struct Search:
    Text text
    Lattice lattice
    Candidate* candidates   # those that start at the current position, in the order in which MeCab finds them
    size_t candidate_count
    size_t candidate_capacity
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
                found = look_up(&dictionary.known, noun)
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
        cdef bint spaced
        search.text, search.readings = text, readings
        search.candidate_capacity = search.covered = 0
        open_lattice(lattice, work)
        while True:
            start = self.skip_spaces(text, lattice.position)
            spaced = start > lattice.position
            if start < text.length:
                if lattice.furthest <= lattice.position:
                    lattice.position = start  # so that the ring need not span the whitespace
                self.find_candidates(&search, start)
                self.add_candidates(&search, spaced)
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

    cdef inline int find_candidates(self, Search* search, Py_ssize_t start) except -1 nogil:
        cdef uint32_t traits = traits_of(self.dictionary.traits, char_at(search.text, start))
        cdef uint32_t state = <uint32_t>self.dictionary.known.units[0].base
        cdef Entries entries
        cdef Py_ssize_t i
        search.candidate_count = 0
        for i in range(start, min(search.text.length, start + MAX_WORD)):
            state = step(&self.dictionary.known, state, char_at(search.text, i))
            if not state:
                break
            entries = entries_at(&self.dictionary.known, state)
            if entries.count:
                propose(search, entries, i + 1, 0)
        cdef size_t known = search.candidate_count
        if not known or always_guesses(traits):
            self.guess_words(search, start, traits)
        if self.user_words is not None:
            self.find_user_words(search, start, known)
        return 0

    cdef int guess_words(self, Search* search, Py_ssize_t start, uint32_t traits) except -1 nogil:
        """Propose the unknown words that char.bin allows at `start`."""
        cdef Text text = search.text
        cdef Entries entries = self.dictionary.guesses[main_class(traits)]
        cdef Py_ssize_t end, group_end = 0, max_group = self.dictionary.max_group
        if groups(traits):
            group_end = self.run_end(text, start + 1, min(text.length, start + 17 + max_group), traits)
            if group_end - start - 1 <= max_group:
                propose(search, entries, group_end, 0)
        for end in range(start + 1, min(text.length, start + max_guess(traits)) + 1):
            if end == group_end or not share_class(traits, traits_of(self.dictionary.traits, char_at(text, end - 1))):
                break
            propose(search, entries, end, 0)
        if not search.candidate_count:
            propose(search, entries, start + 1, 0)
        return 0

    cdef int find_user_words(self, Search* search, Py_ssize_t start, size_t known) except -1 nogil:
        """Propose the user words at `start`, at a discount unless a longer word of the dictionary holds them."""
        cdef Text text = search.text
        cdef Walk walk = start_walk(&self.user_words.words)
        cdef Py_ssize_t end = start, longest = search.candidates[known - 1].end if known else 0
        cdef Entries entries
        cdef int32_t discount
        cdef size_t i
        while end < text.length and advance(&self.user_words.words, &walk, char_at(text, end)):
            end += 1
            if not at_word(&self.user_words.words, &walk) or joins_letters(text, start) or joins_letters(text, end):
                continue
            entries = self.nouns[ends_in_consonant(char_at(text, end - 1))]
            for i in range(known):
                if search.candidates[i].end == end:
                    entries = search.candidates[i].entries
            discount = cheapest(entries).first.cost + USER_BONUS * <int32_t>min(end - start, MAX_WORD)
            propose(search, entries, end, discount if end > search.covered and end >= longest else 0)
        search.covered = max(search.covered, longest)
        return 0

    cdef inline int add_candidates(self, Search* search, bint spaced) except -1 nogil:
        """Join each reading to its best predecessor. Last to first, as in MeCab: the order decides ties."""
        cdef Lattice* lattice = &search.lattice
        cdef Candidate* candidate = search.candidates + search.candidate_count
        cdef const Entry* entry
        cdef size_t left_id = <size_t>-1, left_ids = self.dictionary.left_ids, right_ids = self.dictionary.right_ids
        cdef uint64_t best = 0
        cdef uint32_t cost
        while candidate != search.candidates:
            candidate -= 1
            if not candidate.entries.count:
                self.refuse("char.bin", "a character has a class that does not exist")
            make_room(lattice, candidate.entries.count, candidate.end)
            lattice.furthest = max(lattice.furthest, candidate.end)
            entry = candidate.entries.first + candidate.entries.count
            while entry != candidate.entries.first:
                entry -= 1
                if entry.left_id >= left_ids or entry.right_id >= right_ids:
                    self.refuse("matrix.bin", "a word has a context that it lacks")
                if entry.left_id != left_id:
                    left_id = entry.left_id
                    best = best_arrival(lattice, self.dictionary.matrix + left_id * right_ids)
                cost = <uint32_t>(entry.cost - candidate.discount)
                if spaced and entry.part_of_speech < self.dictionary.penalty_count:
                    cost += <uint32_t>self.dictionary.space_penalties[entry.part_of_speech]
                add_node(lattice, entry, candidate.end, best, cost)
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


cdef inline int propose(Search* search, Entries entries, Py_ssize_t end, int32_t discount) except -1 nogil:
    if search.candidate_count == search.candidate_capacity:
        search.candidate_capacity = 2 * search.candidate_capacity + 16
        search.candidates = <Candidate*>scratch(
            search.lattice.work, CANDIDATES, search.candidate_capacity * sizeof(Candidate)
        )
    search.candidates[search.candidate_count] = Candidate(entries, end, discount)
    search.candidate_count += 1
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
