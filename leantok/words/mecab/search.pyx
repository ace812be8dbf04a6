"""The MeCab engine: which words the lattice gets at each position, and the cheapest path through them."""

cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport int16_t, int64_t, uint16_t, uint32_t

from leantok._native.buffer cimport allocate_zeroed, free
from leantok._native.interrupt cimport check_interrupt
from leantok._native.text cimport char_at, subtext, view
from leantok.words.engine cimport Payload, attach, close_workspace, emit, open_workspace, token_count
from leantok.words.lexicon.lexicon cimport Walk, Words, advance, at_word, frequency_at, start_walk
from leantok.words.mecab.characters cimport (
    MAX_GUESS, Traits, always_guesses, groups, main_class, max_guess, share_class, traits_of
)
from leantok.words.mecab.dictionary cimport (
    COUNT_BITS, Lexeme, LexemeTable, Match, Span, Window, count_of, first_of, lexeme_at, make_span
)
from leantok.words.mecab.lattice cimport (
    GATHERED, Arrival, Key, Lattice, Node, best_arrival, book, cost_of, drop_hopeless, forget_before, has_drifted,
    merge, move_on, new_nodes, node_of, open_lattice, plus, put_aside, rebase, settle, with_node
)
from leantok.words.mecab.user_words cimport UserLexeme, UserWord

cdef enum:
    MATCHES = GATHERED + 1  # the scratch buffer that the lattice leaves free
    MAX_LEXEMES = (1 << COUNT_BITS) - 1  # of a word
    CROWD = 8               # arrivals; thinning out fewer takes longer than weighing them
    SETTLE_EVERY = 4096     # nodes
    INTERRUPT_EVERY = 64    # settlings


cdef struct Search:
    Text text
    Lattice lattice
    Window window
    size_t penalty_count    # the engine's if whitespace comes before the words that are being added, and else 0
    Py_ssize_t covered      # the last end of a dictionary word that starts before the current position
    Arrival fresh[MAX_LEXEMES]  # those of one word, on their way into the lattice


@cython.final
cdef class MecabEngine(Engine):
    """MeCab's words under `dictionary`, with the whitespace that MeCab skips as tokens of its own."""

    def __cinit__(self, MecabDictionary dictionary not None, settings, UserWords user_words=None):
        if user_words is not None and user_words.dictionary is not dictionary:
            raise ValueError("the user words were made for another dictionary")
        self.dictionary = dictionary
        self.user_words = user_words
        self.first_user_lexeme = len(dictionary)
        self.user_lexeme_count = 0 if user_words is None else len(user_words.lines)
        self.max_group = settings.max_group
        self.unknown_line = settings.unknown_line
        self.penalty_count = <uint16_t>max(settings.space_penalties, default=0) + 1
        self.space_penalties = <int32_t*>allocate_zeroed(self.penalty_count, sizeof(int32_t))
        for pos_id in range(self.penalty_count):
            self.space_penalties[pos_id] = settings.space_penalties.get(pos_id, 0)

    def __dealloc__(self):
        free(self.space_penalties)

    def weigh(self, text):
        """The cost of the best path through `text`, which is short, and how many tokens it has."""
        cdef Workspace work
        cdef int32_t cost
        open_workspace(&work)
        try:
            self.search(view(text), &work, &cost)
            return cost, token_count(&work)
        finally:
            close_workspace(&work)

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil:
        cdef int32_t cost
        self.search(text, work, &cost)
        return text.length

    cdef int search(self, Text text, Workspace* work, int32_t* cost) except -1 nogil:
        """Emit the tokens of the cheapest path, each with its lexeme's number as a payload, and give its `cost`."""
        cdef Search search
        cdef Lattice* lattice = &search.lattice
        cdef Py_ssize_t start, settlings = 0
        cdef size_t settle_at = SETTLE_EVERY
        search.text = text
        search.window.stop = 0
        search.covered = 0
        open_lattice(lattice, work)
        while True:
            start = skip_spaces(self, text, lattice.position)
            search.penalty_count = self.penalty_count if start > lattice.position else 0
            if start < text.length:
                add_words(self, &search, start)
            if lattice.furthest <= lattice.position:
                break
            if has_drifted(lattice):
                rebase(lattice)
            if lattice.node_count >= settle_at:
                emit_settled(self, &search)
                settle_at = 2 * lattice.node_count + SETTLE_EVERY
                settlings += 1
                if settlings % INTERRUPT_EVERY == 0:
                    check_interrupt()
            move_on(lattice)
            if lattice.arrival_count > CROWD and self.dictionary.catch_ups != NULL:
                drop_hopeless(lattice, self.dictionary.catch_ups, self.dictionary.catch_up_side)
        cdef const int16_t* to_end = self.dictionary.matrix  # the end of the text has the left ID 0
        cdef Key best = best_arrival(lattice.arrivals, lattice.arrivals + lattice.arrival_count, to_end)
        cost[0] = <int32_t>(lattice.base_cost + cost_of(best))
        cdef Node* last = new_nodes(lattice, 1)
        last[0] = Node(node_of(best), 0, lattice.position)
        emit_path(self, &search, lattice.node_count - 1)
        if lattice.position < text.length:
            emit(work, text.length)
        return 0

    cdef object features_of(self, size_t entry, str word, bint whole):
        if not self.dictionary.has_features:
            return ()
        cdef str line = self.own_line(entry)
        features = self.dictionary.features_of(entry) if line is None else self.dictionary.split(line)
        return features if whole else features.only_pos()

    cdef str own_line(self, size_t number):
        """The features of a lexeme, or None if they are the dictionary's."""
        if is_users(self, number):
            return self.user_words.lines[number - self.first_user_lexeme]
        return self.unknown_line if self.unknown_line is not None and self.is_unknown(number) else None

    def line(self, size_t number):
        """The comma-separated features of a lexeme of the user's, or of a dictionary whose words share none."""
        line = self.own_line(number)
        return self.dictionary.line(number) if line is None else line

    def lexeme(self, size_t number):
        """The left ID, right ID, part-of-speech ID and cost of a lexeme."""
        if not is_users(self, number):
            return self.dictionary.lexeme(number)
        cdef Lexeme lexeme = user_lexeme(self, number).lexeme
        return lexeme.left_id, lexeme.right_id, lexeme.pos_id, lexeme.cost

    def is_unknown(self, size_t number):
        """Whether a lexeme is one for words that no dictionary has."""
        return self.dictionary.known.count <= number < self.first_user_lexeme


cdef inline bint is_users(MecabEngine engine, size_t number) noexcept nogil:
    return engine.first_user_lexeme <= number < engine.first_user_lexeme + engine.user_lexeme_count


cdef inline const UserLexeme* user_lexeme(MecabEngine engine, size_t number) noexcept nogil:
    return <const UserLexeme*>engine.user_words.lexemes.data + (number - engine.first_user_lexeme)


cdef inline Traits traits_at(MecabEngine engine, Text text, Py_ssize_t i) noexcept nogil:
    return traits_of(engine.dictionary.traits, char_at(text, i))


cdef inline Py_ssize_t skip_spaces(MecabEngine engine, Text text, Py_ssize_t start) noexcept nogil:
    return run_end(engine, text, start, text.length, engine.dictionary.traits[ord(" ")])


cdef inline Py_ssize_t run_end(
    MecabEngine engine, Text text, Py_ssize_t i, Py_ssize_t stop, Traits before
) noexcept nogil:
    """Where the characters from `i` stop sharing a class, each with the one before it."""
    cdef Traits traits
    while i < stop:
        traits = traits_at(engine, text, i)
        if not share_class(before, traits):
            break
        before = traits
        i += 1
    return i


cdef inline int add_words(MecabEngine engine, Search* search, Py_ssize_t start) except -1 nogil:
    """Add the words at `start`. The order is MeCab's, since it decides ties: unknown, the user's, the dictionary's."""
    cdef Window* window = &search.window
    if start >= window.stop:
        engine.dictionary.move_window(window, search.text, start, &search.lattice.work.scratch[MATCHES])
    cdef Traits traits = traits_at(engine, search.text, start)
    cdef size_t found = window.longest[start - window.start]
    cdef bint has_word = found != 0
    cdef const Match* match
    if engine.user_words is not None and not has_word:
        has_word = has_exact_word(engine, search.text, start)
    if not has_word or always_guesses(traits):
        add_guesses(engine, search, start, traits, has_word)
    if engine.user_words is not None:
        add_user_words(engine, search, start, window.start + window.matches[found].end)
    while found:
        match = window.matches + found
        add_word(engine, search, match.lexemes, window.start + match.end)
        found = match.start
    return 0


cdef int add_guesses(
    MecabEngine engine, Search* search, Py_ssize_t start, Traits traits, bint has_word
) except -1 nogil:
    """Add the unknown words that char.bin allows at `start`, and at least one unless it `has_word`.

    They are the first few characters, and the whole run of the class if that is short enough.
    """
    cdef Text text = search.text
    cdef Span lexemes = engine.dictionary.guesses[main_class(traits)]
    cdef Py_ssize_t end = start, group_end = 0
    cdef Py_ssize_t horizon = min(text.length, start + MAX_GUESS + engine.max_group + 2)  # longer runs act alike
    if not lexemes:
        refuse(engine, "in char.bin, a character has a class that does not exist")
    if groups(traits):
        group_end = run_end(engine, text, start + 1, horizon, traits)
    while end < min(text.length, start + max_guess(traits)) and end + 1 != group_end:
        if not share_class(traits, traits_at(engine, text, end)):
            break
        end += 1
    cdef bint has_group = groups(traits) and group_end - start - 1 <= engine.max_group
    if end == start and not has_group and not has_word:
        end += 1
    weigh_lexemes(engine, search, &engine.dictionary.unknown, engine.dictionary.known.count, lexemes, search.fresh)
    while end > start:
        merge(&search.lattice, search.fresh, count_of(lexemes), end, lexemes)
        end -= 1
    if has_group:
        merge(&search.lattice, search.fresh, count_of(lexemes), group_end, lexemes)
    return 0


cdef inline int add_word(MecabEngine engine, Search* search, Span lexemes, Py_ssize_t end) except -1 nogil:
    cdef Arrival* place = book(&search.lattice, count_of(lexemes), end)
    weigh_lexemes(engine, search, &engine.dictionary.known, 0, lexemes, place if place else search.fresh)
    return 0 if place else put_aside(&search.lattice, search.fresh, count_of(lexemes), end)


cdef inline int weigh_lexemes(
    MecabEngine engine, Search* search, const LexemeTable* table, size_t numbered_from, Span lexemes, Arrival* out
) except -1 nogil:
    """Make a node of each lexeme, the last first, after its best predecessor; and write its arrival to `out`."""
    cdef Lattice* lattice = &search.lattice
    cdef const Arrival* arrivals = lattice.arrivals  # copies, which the stores below cannot be taken to change
    cdef const Arrival* stop = arrivals + lattice.arrival_count
    cdef const int16_t* matrix = engine.dictionary.matrix
    cdef size_t right_ids = engine.dictionary.right_ids
    cdef size_t first_node = lattice.node_count, last = first_of(lexemes) + count_of(lexemes) - 1, i
    cdef Node* nodes = new_nodes(lattice, count_of(lexemes))
    cdef const Lexeme* lexeme = lexeme_at(table, last)
    cdef Key best
    for i in range(count_of(lexemes)):
        if lexeme.left_id >= engine.dictionary.left_ids or lexeme.right_id >= right_ids:
            return refuse(engine, "a word has a context that the matrix lacks")
        best = best_arrival(arrivals, stop, matrix + lexeme.left_id * right_ids)
        nodes[i] = Node(node_of(best), <uint32_t>(numbered_from + last - i), lattice.position)
        if lexeme.pos_id < search.penalty_count:
            best = plus(best, engine.space_penalties[lexeme.pos_id])
        out[i] = Arrival(with_node(plus(best, lexeme.cost), first_node + i), lexeme.right_id)
        lexeme -= table.stride
    return 0


cdef int refuse(MecabEngine engine, const char* reason) except -1 with gil:
    raise engine.dictionary.damaged(reason.decode())


cdef inline const UserWord* next_user_word(MecabEngine engine, Text text, Walk* walk, Py_ssize_t* end) noexcept nogil:
    """Walk on from `end` to the end of the next user word, and return that word, or NULL."""
    cdef const Words* surfaces = &engine.user_words.surfaces.words
    while end[0] < text.length and advance(surfaces, walk, char_at(text, end[0])):
        end[0] += 1
        if at_word(surfaces, walk):
            return <const UserWord*>engine.user_words.words.data + frequency_at(surfaces, walk) - 1
    return NULL


cdef bint has_exact_word(MecabEngine engine, Text text, Py_ssize_t start) noexcept nogil:
    """Whether a user word at `start` keeps unknown words away, as one in the dictionary does."""
    cdef const UserLexeme* lexemes = <const UserLexeme*>engine.user_words.lexemes.data
    cdef Walk walk = start_walk(&engine.user_words.surfaces.words)
    cdef const UserWord* word = next_user_word(engine, text, &walk, &start)
    cdef size_t i
    while word:
        for i in range(word.first, word.stop):
            if lexemes[i].is_exact:
                return True
        word = next_user_word(engine, text, &walk, &start)
    return False


cdef int add_user_words(MecabEngine engine, Search* search, Py_ssize_t start, Py_ssize_t known_end) except -1 nogil:
    """Add the user words at `start`, where the dictionary's longest word ends at `known_end`.

    One that is not exact divides no Latin word or number, and has no bonus inside a longer word of the dictionary.
    """
    cdef Text text = search.text
    cdef const UserLexeme* lexemes = <const UserLexeme*>engine.user_words.lexemes.data
    cdef Walk walk = start_walk(&engine.user_words.surfaces.words)
    cdef Py_ssize_t end = start
    cdef const UserWord* word = next_user_word(engine, text, &walk, &end)
    cdef bint divides, is_inside
    cdef int32_t bonus
    cdef size_t i
    while word:
        divides = is_inside_run(text, start) or is_inside_run(text, end)
        is_inside = end <= search.covered or end < known_end
        i = word.first
        while i < word.stop:
            if lexemes[i].is_exact or not divides:
                bonus = lexemes[i].bonus if lexemes[i].is_exact or not is_inside else 0
                add_user_lexeme(engine, search, engine.first_user_lexeme + i, bonus, end)
            i += 1 + lexemes[i].parts
        word = next_user_word(engine, text, &walk, &end)
    search.covered = max(search.covered, known_end)
    return 0


cdef int add_user_lexeme(
    MecabEngine engine, Search* search, size_t number, int32_t bonus, Py_ssize_t end
) except -1 nogil:
    cdef LexemeTable alone = LexemeTable(&user_lexeme(engine, number).lexeme, 1, 0)
    cdef Arrival* place = book(&search.lattice, 1, end)
    cdef Arrival* arrival = place if place else search.fresh
    weigh_lexemes(engine, search, &alone, number, make_span(0, 1), arrival)
    arrival.key = plus(arrival.key, -<int64_t>bonus)
    return 0 if place else put_aside(&search.lattice, arrival, 1, end)


cdef inline bint is_inside_run(Text text, Py_ssize_t gap) noexcept nogil:
    """Whether there is an ASCII letter on both sides of `gap`, or a digit."""
    if not 0 < gap < text.length:
        return False
    cdef uint32_t before = char_at(text, gap - 1), after = char_at(text, gap)
    return (is_letter(before) and is_letter(after)) or (is_digit(before) and is_digit(after))


cdef inline bint is_letter(uint32_t character) noexcept nogil:
    return ord("a") <= character <= ord("z") or ord("A") <= character <= ord("Z")


cdef inline bint is_digit(uint32_t character) noexcept nogil:
    return ord("0") <= character <= ord("9")


cdef int emit_settled(MecabEngine engine, Search* search) except -1 nogil:
    """Emit the words that all open paths share, and forget their nodes."""
    cdef size_t settled = settle(&search.lattice)
    emit_path(engine, search, settled)
    forget_before(&search.lattice, settled)
    return 0


cdef int emit_path(MecabEngine engine, Search* search, size_t last) except -1 nogil:
    """Emit the words from node 0 up to the one before `last`, and the whitespace before each."""
    cdef Node* nodes = search.lattice.nodes
    cdef Node* node = nodes
    cdef Node* following
    reverse_path(nodes, last)
    while node != nodes + last:
        following = nodes + node.previous
        if following.begin > node.begin:  # the node of the text's start is no word
            emit_word(engine, search, node, following.begin)
        node = following
    return 0


cdef inline void reverse_path(Node* nodes, size_t last) noexcept nogil:
    """Make each `previous` on the path before `last` name the next node instead."""
    cdef size_t before, node = nodes[last].previous
    while last:
        before = nodes[node].previous
        nodes[node].previous = <uint32_t>last
        last = node
        node = before


cdef inline int emit_word(MecabEngine engine, Search* search, const Node* node, Py_ssize_t end) except -1 nogil:
    cdef Workspace* work = search.lattice.work
    cdef Py_ssize_t start = skip_spaces(engine, search.text, node.begin)
    cdef size_t entry
    if start > node.begin:
        emit(work, start)
    if is_users(engine, node.lexeme) and user_lexeme(engine, node.lexeme).parts:
        return emit_parts(engine, work, start, node.lexeme)
    emit(work, end)
    if work.wants_payloads:
        entry = engine.dictionary.identify(subtext(search.text, start, end), node.lexeme)
        attach(work, Payload(start, end, <PyObject*>engine, entry))
    return 0


cdef int emit_parts(MecabEngine engine, Workspace* work, Py_ssize_t start, size_t whole) except -1 nogil:
    cdef size_t number
    cdef Py_ssize_t end
    for number in range(whole + 1, whole + 1 + user_lexeme(engine, whole).parts):
        end = start + user_lexeme(engine, number).length
        emit(work, end)
        attach(work, Payload(start, end, <PyObject*>engine, number))
        start = end
    return 0
