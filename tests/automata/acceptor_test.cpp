// Holds every operation on acceptors to a plain enumeration of words.
#include <random>
#include <set>

#include "pnsim/automata/operations.hpp"
#include "pnsim/formats/machine.hpp"
#include "pnsim/graphviz/machine.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using WordSet = std::set<std::string>;

constexpr std::size_t longest_word = 6;

/// All words over those letters up to that length, the shortest first.
std::vector<std::string> all_words(const std::string& letters = "abc", std::size_t length = longest_word) {
    std::vector<std::string> words{""};
    for (std::size_t i = 0; words[i].size() < length && !letters.empty(); ++i) {
        for (const char letter : letters) words.push_back(words[i] + letter);
    }
    return words;
}

/// The accepted words up to that length, by following every path. Each input must be one byte.
WordSet words_of(const Machine& acceptor, std::size_t length = longest_word) {
    std::set<std::pair<StateIndex, std::string>> seen;
    std::vector<std::pair<StateIndex, std::string>> open;
    for (const StateIndex start : acceptor.starts()) open.emplace_back(start, "");
    WordSet words;
    while (!open.empty()) {
        const auto [state, word] = open.back();
        open.pop_back();
        if (word.size() > length || !seen.emplace(state, word).second) continue;
        if (acceptor.accepting[state]) words.insert(word);
        for (const Move& move : acceptor.moves_from(state))
            open.emplace_back(move.to, word + std::string(acceptor.inputs[move.input]));
    }
    return words;
}

WordSet words_where(const std::function<bool(const std::string&)>& holds, const std::string& letters = "abc") {
    WordSet words;
    for (const std::string& word : all_words(letters)) {
        if (holds(word)) words.insert(word);
    }
    return words;
}

std::string in_a_row(const std::vector<std::string>& inputs) {
    std::string word;
    for (const std::string& input : inputs) word += input;
    return word;
}

/// Perhaps with several starts, empty moves, and dead and unreachable states. `padding` adds so many idle states that
/// sets of states are lists and not bits.
Machine random_acceptor(std::mt19937& random, unsigned most_states = 5, unsigned padding = 0) {
    const auto below = [&](unsigned count) { return static_cast<unsigned>(random() % count); };
    const unsigned states = 1 + below(most_states);
    const auto state = [&] { return "s" + std::to_string(below(states)); };
    const std::string letters = std::vector{"ab", "ba", "abc", "cb", "a"}[below(5)];
    MachineBuilder builder(MachineKind::acceptor);
    for (unsigned z = 0; z < padding; ++z) builder.state("idle" + std::to_string(z));
    for (const char letter : letters) builder.input(std::string(1, letter));
    const bool is_deterministic = below(3) == 0;
    for (unsigned z = 0; z < states; ++z) {
        const std::string from = "s" + std::to_string(z);
        builder.state(from);
        if (below(3) == 0) builder.accept(from);
        for (const char letter : letters) {
            for (unsigned n = is_deterministic ? std::min(1U, below(5)) : below(3); n > 0; --n)
                builder.move(from, std::string(1, letter), state());
        }
        if (!is_deterministic && below(3) == 0) builder.empty_move(from, state());
    }
    for (unsigned n = is_deterministic ? 1 : 1 + below(2); n > 0; --n) builder.add_start(state());
    return builder.build();
}

template <class Check>
void for_each_seed(unsigned count, const Check& check) {
    for (unsigned seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        check(random, seed % 4 == 0 ? 600U : 0U);
    }
}

/// Whether some word tells each two states of a DFA apart, and each from a dead state, by filling in the table of
/// pairs.
bool has_distinct_states(const Machine& dfa) {
    const std::uint32_t dead = dfa.states.size();
    const auto next = [&](std::uint32_t z, std::uint32_t x) {
        return z == dead ? dead : std::min<std::uint32_t>(dead, dfa.move(StateIndex{z}, InputIndex{x}).to);
    };
    std::set<std::pair<std::uint32_t, std::uint32_t>> apart;
    for (std::size_t before = SIZE_MAX; std::exchange(before, apart.size()) != apart.size();) {
        for (std::uint32_t p = 0; p <= dead; ++p) {
            for (std::uint32_t q = 0; q <= dead; ++q) {
                bool differ = (p < dead && dfa.accepting[p]) != (q < dead && dfa.accepting[q]);
                for (std::uint32_t x = 0; x < dfa.inputs.size(); ++x)
                    differ = differ || apart.contains({next(p, x), next(q, x)});
                if (differ) apart.emplace(p, q);
            }
        }
    }
    return apart.size() == std::size_t{dead + 1} * dead;
}

TEST(Acceptors, RunningAndDescribingAgreeWithTheWords) {
    for_each_seed(200, [](std::mt19937& random, unsigned padding) {
        const Machine acceptor = random_acceptor(random, 4, padding);
        AcceptorRun run(acceptor);
        const WordSet words = words_where([&](const std::string& word) {
            run.reset();
            for (const char letter : word) run.step(std::string(1, letter));
            return run.accepts();
        });
        EXPECT_EQ(words, words_of(acceptor));
        // With n states, a language is infinite if and only if it has a word of n to 2n - 1 letters.
        const Language language = describe(acceptor).language.value();
        EXPECT_EQ(language.is_finite,
                  std::ranges::none_of(words_of(acceptor, 7), [](const auto& word) { return word.size() >= 4; }));
        ASSERT_EQ(language.is_empty(), words.empty());
        if (words.empty()) return;
        EXPECT_TRUE(words.contains(in_a_row(*language.shortest_word)));
        EXPECT_EQ(language.shortest_word->size(), std::ranges::min(words, {}, &std::string::size).size());
    });
}

TEST(Acceptors, DeterminisingAndMinimisingKeepTheWords) {
    for_each_seed(300, [](std::mt19937& random, unsigned padding) {
        const Machine acceptor = random_acceptor(random, 6, padding);
        const WordSet words = words_of(acceptor);
        const Machine least = minimize(acceptor).machine;
        const Minimized by_steps = minimize(acceptor, {.steps = true});
        const Machine whole = minimize(acceptor, {.complete = true}).machine;
        for (const Machine& dfa : {determinize(acceptor).machine, least, by_steps.machine, whole}) {
            EXPECT_EQ(words_of(dfa), words);
            EXPECT_TRUE(describe(dfa).is_deterministic());
            EXPECT_THAT(*describe(dfa).unreachable, testing::IsEmpty());
        }
        EXPECT_TRUE(words.empty() ? least.states.size() == 1 : has_distinct_states(least));
        EXPECT_EQ(by_steps.machine.states.size(), least.states.size());
        EXPECT_EQ(by_steps.equivalence.steps.back().class_of, by_steps.equivalence.partition.class_of);
        EXPECT_TRUE(describe(whole).is_complete());
        EXPECT_EQ(whole.states.size(), least.states.size() + (words.empty() || describe(least).is_complete() ? 0 : 1));
    });
}

TEST(Acceptors, OperationsGiveTheWordsOfTheirDefinitions) {
    for_each_seed(80, [](std::mt19937& random, unsigned padding) {
        const Machine a = random_acceptor(random, 4, padding);
        const Machine b = random_acceptor(random, 4);
        const WordSet in_a = words_of(a);
        const WordSet in_b = words_of(b);
        const auto splits = [](const std::string& word, const WordSet& heads, const WordSet& tails) {
            for (std::size_t at = 0; at <= word.size(); ++at) {
                if (heads.contains(word.substr(0, at)) && tails.contains(word.substr(at))) return true;
            }
            return false;
        };
        const auto is_rejected = [&](const std::string& word) { return !in_a.contains(word); };
        EXPECT_EQ(words_of(complement(a)), words_where(is_rejected, in_a_row(a.inputs.all())));
        EXPECT_EQ(words_of(complement(with_inputs(a, {"c", "a"}))), words_where(is_rejected, "ac"));
        EXPECT_EQ(words_of(intersect(a, b)),
                  words_where([&](const auto& w) { return in_a.contains(w) && in_b.contains(w); }));
        EXPECT_EQ(words_of(unite(a, b)),
                  words_where([&](const auto& w) { return in_a.contains(w) || in_b.contains(w); }));
        EXPECT_EQ(words_of(concatenate(a, b)), words_where([&](const auto& w) { return splits(w, in_a, in_b); }));
        EXPECT_EQ(words_of(reverse(a)), words_where([&](const auto& w) {
                      return in_a.contains({w.rbegin(), w.rend()});
                  }));
        WordSet repeated{""};
        for (const std::string& word : all_words()) {
            if (splits(word, repeated, in_a)) repeated.insert(word);
        }
        EXPECT_EQ(words_of(star(a)), repeated);
    });
}

TEST(Acceptors, ComparisonsFindAShortestWord) {
    int equal_pairs = 0;
    for_each_seed(400, [&](std::mt19937& random, unsigned /*padding*/) {
        const Machine a = random_acceptor(random);
        const Machine other = random_acceptor(random);
        // Related pairs differ late or never.
        const Machine b = std::vector{other, unite(a, concatenate(a, concatenate(a, other))), intersect(a, other),
                                      reverse(minimize(reverse(a)).machine)}[random() % 4];
        const WordSet in_a = words_of(a);
        const WordSet in_b = words_of(b);
        const auto expect_first = [&](const Comparison& found, const auto& shows) {
            const std::vector<std::string> words = all_words();
            const auto first = std::ranges::find_if(words, shows);
            if (first == words.end()) {
                EXPECT_TRUE(found.holds() || found.word.size() > longest_word);
                return;
            }
            ASSERT_FALSE(found.holds());
            EXPECT_EQ(found.word.size(), first->size());
            EXPECT_TRUE(shows(in_a_row(found.word)));
            EXPECT_EQ(found.first_accepts, in_a.contains(in_a_row(found.word)));
        };
        expect_first(compare(a, b), [&](const std::string& w) { return in_a.contains(w) != in_b.contains(w); });
        expect_first(includes(a, b), [&](const std::string& w) { return !in_a.contains(w) && in_b.contains(w); });
        EXPECT_EQ(includes(a, b).holds(),
                  describe(intersect(complement(with_inputs(a, {"a", "b", "c"})), b)).language->is_empty());
        equal_pairs += compare(a, b).holds() ? 1 : 0;
    });
    EXPECT_GT(equal_pairs, 100);
}

TEST(Acceptors, APatternIsReadBackAsTheSameWords) {
    for_each_seed(300, [](std::mt19937& random, unsigned /*padding*/) {
        const Machine acceptor = random_acceptor(random);
        const std::string pattern = to_regex(acceptor);
        EXPECT_EQ(words_of(from_regex(pattern)), words_of(acceptor)) << pattern;
    });
    EXPECT_EQ(to_regex(minimize(from_regex("(a|b)*abb")).machine), "[ab]*abb");
    for (const char* pattern : {R"(\(\)\|\*\+\?\[\]\{\}\\\ε\∅ ^$.-é)", R"([\]\-\\\^ [a-f\ε]+x)"})
        EXPECT_TRUE(compare(from_regex(to_regex(from_regex(pattern))), from_regex(pattern)).holds()) << pattern;
}

/// A pattern, with its words of up to four letters as the definitions give them.
struct Matched {
    std::string pattern;
    WordSet words;
};

WordSet product_of(const WordSet& heads, const WordSet& tails) {
    WordSet words;
    for (const std::string& head : heads) {
        for (const std::string& tail : tails) {
            if (head.size() + tail.size() <= 4) words.insert(head + tail);
        }
    }
    return words;
}

Matched repeated_at_random(const Matched& part, std::mt19937& random) {
    using Count = std::tuple<std::string, int, int>;
    const auto [mark, least, most] =
        std::vector<Count>{{"*", 0, 4},   {"+", 1, 5},    {"?", 0, 1},     {"{0}", 0, 0},
                           {"{2}", 2, 2}, {"{2,}", 2, 6}, {"{0,2}", 0, 2}, {"{1,3}", 1, 3}}[random() % 8];
    Matched whole{"(" + part.pattern + ")" + mark};
    WordSet power{""};
    for (int times = 0; times <= most; ++times, power = product_of(power, part.words)) {
        if (times >= least) whole.words.insert(power.begin(), power.end());
    }
    return whole;
}

TEST(Acceptors, PatternsMatchTheWordsOfTheirDefinitions) {
    for_each_seed(150, [](std::mt19937& random, unsigned /*padding*/) {
        std::vector<Matched> made{{"a", {"a"}}, {"b", {"b"}}, {"[a-b]", {"a", "b"}}, {"ε", {""}}, {"∅", {}}};
        for (int i = 0; i < 8; ++i) {
            const Matched one = made[i == 0 ? 0 : made.size() - 1];
            Matched other = made[random() % made.size()];
            if (const auto choice = random() % 3; choice == 0) {
                other = repeated_at_random(one, random);
            } else if (choice == 1) {
                other = {other.pattern + one.pattern, product_of(other.words, one.words)};
            } else {
                other.pattern = "(" + one.pattern + "|" + other.pattern + ")";
                other.words.insert(one.words.begin(), one.words.end());
            }
            EXPECT_EQ(words_of(from_regex(other.pattern), 4), other.words) << other.pattern;
            made.push_back(std::move(other));
        }
    });
}

TEST(Acceptors, EachFormatKeepsTheWords) {
    for_each_seed(100, [](std::mt19937& random, unsigned /*padding*/) {
        const Machine acceptor = random_acceptor(random);
        for (const char* file : {"a.csv", "a.tsv", "a.dot", "a.jff", "a.att"}) {
            const std::string text = write_machine(acceptor, machine_format_of(file)).text;
            EXPECT_EQ(words_of(read_machine(text, file, {.read_dot = read_dot})), words_of(acceptor)) << text;
        }
    });
}

// A long cycle needs as many rounds of Moore's algorithm as it has states, so Hopcroft's method finishes it.
TEST(Acceptors, LargeOnesHaveTheSizesOfTheory) {
    EXPECT_EQ(minimize(from_regex("(a|b)*a(a|b){11}")).machine.states.size(), 4096U);
    EXPECT_EQ(minimize(from_regex("(a{3000})*|(a{9000})*")).machine.states.size(), 3000U);
    EXPECT_EQ(minimize(from_regex("((ab|c){500})*(((c|ab){1000})*)")).machine.states.size(), 1000U);
    EXPECT_EQ(to_regex(from_regex("a{20000}")), std::string(20'000, 'a'));
    EXPECT_EQ(compare(from_regex("(a{101})*"), from_regex("(a{101})*|a{5000}")).word.size(), 5000U);
    EXPECT_TRUE(compare(from_regex("(a|b)*a(a|b){60}"), from_regex("(a*b*)*a[ab]{30}[ba]{30}")).holds());
    EXPECT_EQ(words_of(from_regex(std::string(50'000, '(') + "a" + std::string(50'000, ')'))), WordSet{"a"});
}

TEST(Acceptors, AnExplosionEndsAtTheLimit) {
    const Machine hard = from_regex("(a|b)*a(a|b){40}");
    const AcceptorLimits limits{.most_states = 1000};
    const auto stops = says("limit of 1000 states", "`AcceptorLimits::most_states`");
    EXPECT_THAT(refusal([&] { std::ignore = determinize(hard, {.limits = limits}); }), stops);
    EXPECT_THAT(refusal([&] { std::ignore = minimize(hard, {.limits = limits}); }), stops);
    EXPECT_THAT(refusal([&] { std::ignore = complement(hard, limits); }), stops);
    const Machine one = from_regex("(a{101})*");
    const Machine other = from_regex("(a{103})*");
    EXPECT_THAT(refusal([&] { std::ignore = intersect(one, other, limits); }), stops);
    EXPECT_THAT(refusal([&] { std::ignore = includes(unite(one, complement(one)), other, limits); }), stops);
    EXPECT_THAT(refusal([] { std::ignore = from_regex("((a{1000}){1000}){1000}"); }), says("10 million"));
}

TEST(Acceptors, AreNotTakenForMachinesWithOutputs) {
    const Machine acceptor = from_regex("a");
    const Machine mealy = MachineBuilder().move("p", "a", "p", "y").build();
    EXPECT_THAT(refusal([&] { std::ignore = to_moore(acceptor); }), says("this is an acceptor"));
    EXPECT_THAT(refusal([&] { std::ignore = compose(mealy, acceptor); }), says("this is an acceptor"));
    EXPECT_THAT(refusal([&] { std::ignore = compare(mealy, acceptor); }), says("the other machine has outputs"));
    EXPECT_THAT(refusal([&] { std::ignore = star(mealy); }), says("an acceptor is needed"));
    EXPECT_THAT(refusal([] { MachineBuilder().accept("p"); }), says("only an acceptor"));
}

}  // namespace
}  // namespace pnsim::test
