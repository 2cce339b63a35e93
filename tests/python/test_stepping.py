import csv
import itertools
import math
import re

import pnsim
from support import QUEUE, InScratchFolder, command_line

CLOCK = "place p\ntick: -> p  delay 1"


class Simulation(InScratchFolder):
    def test_it_fires_as_the_first_run_does(self):
        command_line(QUEUE, "--until=20000", "--replications=1", "--seed=7", "--trace=trace.csv")
        with open("trace.csv") as file:
            expected = [(float(row["time"]), row["transition"]) for row in csv.DictReader(file)]
        game = pnsim.Simulation(pnsim.load(QUEUE), seed=7)
        unwatched = game.copy()
        seen = []
        game.on_firing = seen.append
        game.step()
        game.run_for(10)
        game.run_until(20000)
        self.assertEqual(seen, expected)
        self.assertEqual(unwatched.run_until(20000), len(expected))
        self.assertEqual((unwatched.now, unwatched.marking), (20000, game.marking))

    def test_stop_holds_at_any_firing(self):
        # A long call is made of short ones, and the first of them ends at the middle one of these.
        for last in (16383, 16384, 16385):
            game = pnsim.Simulation(pnsim.parse(CLOCK))
            game.on_marking = lambda place, tokens: tokens == last and game.stop()
            self.assertEqual((game.run_until(1e5), game.now), (last, last))

    def test_it_goes_on_after_an_exception_in_a_callback(self):
        game = pnsim.Simulation(pnsim.parse(CLOCK))
        game.on_firing = lambda firing: 1 / (firing.time - 2)
        self.assertRaises(ZeroDivisionError, game.run_until, 5)
        game.on_firing = lambda firing: game.step()
        self.assertRaisesRegex(pnsim.Error, "advanced already", game.run_for, 1)
        game.on_firing = None
        self.assertEqual((game.run_until(5), game.tokens("p"), game.firings("tick")), (2, 5, 5))

    def test_a_copy_has_events_of_its_own(self):
        game = pnsim.Simulation(pnsim.parse("place p\ngo: p ->  delay inf"))
        cancelled, _ = game.schedule(1, "low"), game.schedule(1, "high", priority=1)
        other = game.copy()
        self.assertTrue(game.cancel(cancelled))
        self.assertRaisesRegex(pnsim.Error, "on_event", game.run_until, 2)
        for one, expected in ((game, ["high"]), (other, ["high", "low"])):
            seen = []
            one.on_event = seen.append
            one.run_until(2)
            self.assertEqual([event.payload for event in seen], expected)
        self.assertEqual((game.can_fire("go"), game.next_time, game.step()), (False, math.inf, None))
        game.put("p", 2)
        game.fire("go")
        self.assertEqual(game.marking, {"p": 1})
        self.assertRaisesRegex(pnsim.Error, "'q'", game.put, "q")


class Machines(InScratchFolder):
    def test_operations_on_languages_agree_with_pythons_patterns(self):
        a, b = pnsim.from_regex("(a|b)*ab"), pnsim.from_regex("ab*")
        cases = [(a.determinize(), "[ab]*ab"), (a.minimize(complete=True), "[ab]*ab"), (a.union(b), "[ab]*ab|ab*"),
                 (a.intersect(b), "ab"), (a.concatenate(b), "[ab]*abab*"), (b.star(), "(ab*)*"), (b.reverse(), "b*a"),
                 (b.complement(), "(?!ab*$).*"), (pnsim.from_regex(b.to_regex()), "ab*"),
                 (pnsim.Machine([(0, "a", 1), (1, None, 2), (2, "b", 1)], kind="acceptor", accepting=2), "ab*")]
        words = ["".join(word) for length in range(6) for word in itertools.product("ab", repeat=length)]
        for (machine, pattern), word in itertools.product(cases, words):
            self.assertEqual(machine.accepts(word), bool(re.fullmatch(pattern, word)), (pattern, word))
        self.assertEqual(self.error_code(a.determinize, most_states=1), "limit_reached")

    def error_code(self, call, **options):
        with self.assertRaises(pnsim.Error) as caught:
            call(**options)
        return caught.exception.code

    def test_conversions_keep_the_outputs(self):
        detector = pnsim.load_machine("pnml/detector.csv")
        detector.save("detector.dot")
        word = [1, 0, 1, 0, 1, 1, 0, 1]
        for machine in (detector.to_moore(), detector.to_moore().to_mealy(), detector.minimize_with_dont_cares(),
                        pnsim.load_machine("detector.dot"), pnsim.Machine(detector.to_frame().itertuples(index=False))):
            self.assertEqual("".join(machine.run(word)), "00101001")
        self.assertEqual(detector.compose(detector, "parallel").run("101")[-1], "1+1")
        self.assertTrue(detector.minimize().covers(detector))
        self.assertFalse(detector.equivalent(detector.compose(detector)))
        self.assertIn("<svg", detector._repr_svg_())
        self.assertRaisesRegex(pnsim.Error, "'2'", detector.run, [2])
        self.assertRaisesRegex(pnsim.Error, "'typo'", pnsim.Machine, [("a", "x", "b")], start="typo")

    def test_a_machine_controls_a_net(self):
        lamp = pnsim.Machine([("off", "press", "on"), ("on", "press", "off")], kind="moore",
                             outputs={"on": "light", "off": "dark"})
        net = pnsim.parse("place presses = 3\nplace lit").attach("lamp", lamp, {"press": "presses", "light": "lit"}, 1)
        game = pnsim.Simulation(net)
        game.run_until(10)
        self.assertEqual((game.tokens("lit"), game.tokens("lamp.on")), (2, 1))
