import datetime
import html
import math
import pathlib
import pickle
import re
from xml.etree import ElementTree

import numpy
import pandas
import pnsim
from support import QUEUE, REPAIR, InScratchFolder, command_line

LOG = "pnml/counter/log.csv"


def comparable(report):
    """Leave out the time that it took, and the notes, which spell the options differently."""
    if isinstance(report, list):
        return [comparable(item) for item in report]
    if not isinstance(report, dict):
        return report
    return {key: comparable(item) for key, item in report.items() if key not in ("machine_seconds", "notes", "changes")}


class AsTheCommandLine(InScratchFolder):
    def expect(self, report, *arguments):
        self.assertEqual(comparable(report.to_dict()), comparable(command_line(*arguments)))

    def test_run(self):
        net = pnsim.load("pnml/call-centre.pn")
        half_an_hour = datetime.timedelta(minutes=30)
        self.expect(net.run(until="2 h", every=half_an_hour, warmup=10, replications=5, seed=2**64 - 1),
                    "pnml/call-centre.pn", "--until=2 h", "--every=30", "--warmup=10", "--replications=5",
                    f"--seed={2**64 - 1}")
        net = pnsim.load(QUEUE).set({"finish.delay": "uniform(min=0, max=1)"}).set_measure("long", "mean(#queue > 1)")
        self.expect(net.run(stop_after=("arrive", 1e2), precision=0.1, confidence=0.9), QUEUE,
                    "--set=finish.delay=uniform(min=0, max=1)", "--measure=long=mean(#queue > 1)",
                    "--stop-after=arrive=100", "--precision=0.1", "--confidence=0.9")
        self.expect(pnsim.load(REPAIR).run(precision=0.05, check=True), REPAIR, "--precision=0.05", "--check")

    def test_solve_reach_and_structure(self):
        net = pnsim.load(REPAIR)
        self.expect(net.solve(stop_when="#broken == 3"), "solve", REPAIR, "--stop-when=#broken == 3")
        self.expect(net.reach(assertion="#broken < 4", formulas="AG EF #broken == 0"), "reach", REPAIR,
                    "--assert=#broken < 4", "--ctl=AG EF #broken == 0")
        self.expect(net.structure(), "structure", REPAIR)
        self.expect(net.invariants(), "invariants", REPAIR)

    def test_formula_file(self):
        net, formulas = "pnml/coloured/philosophers.pnml", "pnml/coloured/philosophers-properties.xml"
        found = pnsim.load(net).check_properties(formulas)
        self.expect(found, "reach", net, f"--properties={formulas}")
        self.assertEqual(list(found.to_frame().answer), [2, True, False])

    def test_sweep(self):
        net = pnsim.load(REPAIR)
        self.expect(net.sweep({"machines": numpy.arange(2, 4), "uptime": "5..6"}, until="10 * uptime", replications=4,
                              baseline={"machines": 2}, seed=3), "sweep", REPAIR, "--vary=machines=2..3",
                    "--vary=uptime=5..6", "--until=10 * uptime", "--replications=4", "--baseline=machines=2",
                    "--seed=3")
        self.expect(net.sweep({"machines": [2, 4], "uptime": [5, 9]}, factorial=1, exact=True, fit="mean(#broken)"),
                    "sweep", REPAIR, "--vary=machines=2, 4", "--vary=uptime=5, 9", "--factorial=full", "--exact",
                    "--fit=mean(#broken)")
        self.expect(net.sweep({"uptime": "1.0..9.0"}, latin=3, seed=5, exact=True), "sweep", REPAIR,
                    "--vary=uptime=1.0..9.0", "--latin=3", "--seed=5", "--exact")

    def test_best_point_and_symbolic_search(self):
        net = pnsim.load(REPAIR)
        swept = net.sweep({"machines": range(1, 6)}, exact=True, maximize="rate(repair)", where="machines != 2",
                          subject_to="mean(#broken) < 0.4")
        self.expect(swept, "sweep", REPAIR, "--vary=machines=1..5", "--exact", "--maximize=rate(repair)",
                    "--where=machines != 2", "--subject-to=mean(#broken) < 0.4")
        self.assertEqual((swept.chosen, swept.objective.maximize), ({"machines": 3}, True))
        switches = pnsim.parse("for i in 1..80: place on[i] = 1\nfor i in 1..80: flip[i]: on[i] ->")
        found = switches.reach(method="symbolic", count_only=True)
        self.assertEqual(found.states, 2**80)
        self.assertRaisesRegex(pnsim.Error, "at most", found.to_frame)
        self.assertRaisesRegex(pnsim.Error, "explicit, symbolic", net.reach, method="quick")

    def test_long_table(self):
        results = pnsim.load("pnml/urgent-care.pn").run(until=100, replications=5)
        results.save("long.csv")
        written = pandas.read_csv("long.csv", float_precision="round_trip").iloc[:, :5].dropna(subset="value")
        pandas.testing.assert_frame_equal(results.to_frame().dropna(subset="value").reset_index(drop=True),
                                          written.reset_index(drop=True), check_exact=True)

    def test_a_log_gives_one_fit_from_a_file_and_from_memory(self):
        columns = ["arrived", "called", "left"]
        frame = pandas.read_csv(LOG, parse_dates=columns)
        fitted = pnsim.fit_log(LOG, *columns, seed=2)
        self.expect(fitted, "fit", LOG, "--arrival=arrived", "--start=called", "--end=left", "--seed=2")
        for data in (frame, {name: frame[name].to_numpy() for name in columns}):
            pandas.testing.assert_frame_equal(pnsim.fit_log(data, *columns, seed=2).to_frame(), fitted.to_frame())
        self.assertEqual(fitted.to_frame().loc["wait.mean", "observed"], fitted.observed.wait.mean.value)
        self.assertRaisesRegex(pnsim.Error, "ticket", pnsim.fit_log, frame, "came", "called", "left")
        frame.to_csv("own.csv")
        self.assertRaisesRegex(pnsim.Error, "overwrite", pnsim.fit_log("own.csv", *columns).net.save, "own.csv")

    def test_durations_give_one_fit_however_they_are_held(self):
        values = numpy.random.default_rng(1).exponential(3, 400).round(3)
        for data in (values, list(values), iter(values), pandas.Series([*values, None], dtype="Float64"),
                     pandas.DataFrame(values), pandas.to_timedelta(values, "s")):
            fitted = pnsim.fit(data)
            self.assertEqual((fitted.count, fitted.to_frame().name[0]), (400, "exponential"))
            self.assertAlmostEqual(fitted.mean, values.mean())
        self.assertIn("<img", fitted._repr_html_())
        self.assertRaisesRegex(pnsim.Error, "`data`.* -3", pnsim.fit, [1, 2, -3, 4, 5, 6])

    def test_data_keep_their_unit_when_the_net_gets_another(self):
        self.write("times.csv", "service (min)\n2\n2\n")
        self.write("net.pn", 'time_unit min\nplace p = 1\nt: p -> p  delay empirical(file="times.csv")')
        net = pnsim.load("net.pn").set_measure("done", "rate(t)")
        self.assertAlmostEqual(net.run(until=600).measures.done.value, 1 / 2)
        self.assertAlmostEqual(net.set(time_unit="s").run(until=1200).measures.done.value, 1 / 120)


class Results(InScratchFolder):
    def test_figures_are_those_of_theory(self):
        flow = pnsim.load(QUEUE).solve().flows["jobs"]
        self.assertAlmostEqual(float(flow.population), 4)
        self.assertAlmostEqual(flow.sojourn.p90.value, 5 * math.log(10))
        self.assertAlmostEqual(flow.distribution[2], 0.2 * 0.8**2)
        self.assertEqual(f"{flow.waiting_time:.2f} {flow.waiting_time}", "4.00 4")

    def test_what_has_no_value_differs_from_what_does_not_apply(self):
        results = pnsim.load(QUEUE).set({"lambda": 2}).run()
        self.assertEqual((results.outcome, results.unstable), ("unstable", ["queue"]))
        self.assertTrue(math.isnan(results.flows.jobs.population.value))
        self.assertIsNone(results.places.queue.utilization)
        self.assertEqual((results.intervals, results.flows.jobs.classes), ([], {}))
        with self.assertRaisesRegex(AttributeError, "'sojorn'.*sojourn"):
            results.flows.jobs.sojorn
        with self.assertRaisesRegex(KeyError, "'job' is not among .*jobs"):
            results.flows["job"]
        with self.assertRaises(TypeError):
            bool(results.flows.jobs.loss)

    def test_frames(self):
        results = pnsim.load(QUEUE).run(until=20, every=10, replications=9)
        table = results.to_frame().set_index(["kind", "name", "figure"])
        self.assertTrue(table.index.is_unique)
        tokens = results.places.queue.tokens
        self.assertEqual(tuple(table.loc["place", "queue", "tokens"]), (tokens.value, tokens.half_width))
        self.assertEqual(results.places.to_frame().loc["queue", "tokens ±"], tokens.half_width)
        late = results.to_frame(by_interval=True).query("to == 20 and name == 'queue' and figure == 'tokens'")
        self.assertEqual(list(late.value), [results.intervals[1].places.queue.tokens.value])
        self.assertEqual(results.intervals[1].from_, 10)

    def test_a_plan_may_be_a_file_a_frame_or_dictionaries(self):
        rows = [{"day": "NA", "machines": 1}, {"day": "=1+1", "machines": 2}]
        self.write("plan.csv", "day,machines\nNA,1\n=1+1,2\n")
        for plan in (rows, pandas.DataFrame(rows), pathlib.Path("plan.csv")):
            swept = pnsim.load(REPAIR).sweep(plan=plan, labels="day", exact=True)
            table = swept.to_frame()
            self.assertEqual(table[["day", "machines"]].to_dict("records"), rows)
            self.assertAlmostEqual(table["repairs L"][0], 1 / 11)
            self.assertEqual(list(swept.to_frame(long=True).query("figure == 'population'").value),
                             list(table["repairs L"]))

    def test_pickling_keeps_the_figures(self):
        results = pnsim.load(REPAIR).solve(goals="mean(#broken) < 1")
        again = pickle.loads(pickle.dumps(results))
        self.assertEqual(again.goals, ["met"])
        self.assertEqual((again, repr(again)), (results, repr(results)))
        self.assertEqual(pickle.loads(pickle.dumps(results.places)), results.places)
        self.assertRaisesRegex(pnsim.Error, "pickled", again.to_html)

    def test_part_of_a_graph_comes_with_a_warning(self):
        with self.assertWarnsRegex(UserWarning, "only some of the states"):
            pnsim.load(REPAIR).reach(most_states=3).to_frame()

    def test_a_limit_gives_no_verdict(self):
        net = pnsim.load(REPAIR).set(machines=50)
        found = net.reach(most_states=3, formulas="AG (#broken == 20 -> EX #broken == 21)")
        self.assertEqual((found.complete, found.formulas[0].holds), (False, None))


class Nets(InScratchFolder):
    def test_built_net_is_the_written_one(self):
        built = (pnsim.NetBuilder(time_unit="min").parameter("n", 2).place("a", "n").place("b c", capacity=4)
                 .transition("t", takes="a", puts={"b c": 2}, inhibitors={"b c": 3}, delay="90 s")
                 .transition("u", takes={"b c": 2}, puts=["a"], delay="exponential(mean=1)").build())
        built.save("built.pnml")
        for net in (built, pnsim.load("built.pnml")):
            self.assertEqual((net.places, net.transitions), (["a", "b c"], ["t", "u"]))
            self.assertEqual(net.describe().inhibitor_arcs, 1)
            game = pnsim.Simulation(net)
            self.assertEqual((game.step(), game.marking), ((1.5, "t"), {"a": 1, "b c": 2}))

    def test_a_failed_change_changes_nothing(self):
        net = pnsim.load(REPAIR)
        self.assertRaises(pnsim.Error, net.set, machines=1, nobody=2)
        self.assertEqual(net.copy().set(machines=2).reach().states, 3)
        self.assertEqual(net.reach().states, 6)
        builder = pnsim.NetBuilder().place("p")
        self.assertRaisesRegex(pnsim.Error, "'q'", builder.transition, "t", takes="p", puts="q")
        self.assertEqual(builder.place("q").transition("t", takes="p", puts="q").build().describe().arcs, 2)

    def test_values_of_numpy_mean_what_those_of_python_do(self):
        net = pnsim.parse("time_unit s\nparam x = 1\nplace p")
        for value, text in ((numpy.float64(0.1), "0.1"), (numpy.int8(3), "3"), (numpy.bool_(True), "true"),
                            (numpy.timedelta64(2 * 10**9, "ns"), "2.0 s"), (numpy.array([[1, 2]]), "[[1, 2]]")):
            self.assertEqual(net.set(x=value).describe().parameters.x, text)
        self.assertRaisesRegex(pnsim.Error, "NaN", net.set, x=[1, math.nan])

    def test_nothing_is_saved_over_a_file_that_was_read(self):
        self.write("times.csv", "1\n2\n")
        self.write("net.pn", 'place p = 1\nt: p -> p  delay empirical(file="times.csv")')
        net = pnsim.load("net.pn")
        pathlib.Path("link.pn").symlink_to("net.pn")
        self.assertRaisesRegex(pnsim.Error, "overwrite", net.save, "link.pn")
        self.assertRaisesRegex(pnsim.Error, "overwrite", net.run(until=4, every=2, replications=2).save, "times.csv")
        self.assertEqual(pathlib.Path("times.csv").read_text(), "1\n2\n")


class Errors(InScratchFolder):
    def error_of(self, call, *arguments, **options):
        with self.assertRaises(pnsim.Error) as caught:
            call(*arguments, **options)
        return caught.exception

    def test_file_and_line(self):
        error = self.error_of(pnsim.load, self.write("bad.pn", "place p\n\nt: p ->  delay 1 +"))
        self.assertEqual((error.file, error.line), ("bad.pn", 3))
        self.assertTrue(str(error).startswith("bad.pn:3"))
        self.assertEqual(pickle.loads(pickle.dumps(error)).line, 3)
        self.assertEqual(self.error_of(pnsim.load, "no\udcff.pn").file, "no\udcff.pn")

    def test_options_have_the_names_of_python(self):
        net = pnsim.load(QUEUE)
        for name, value in (("precision", -1), ("precision", math.nan), ("seed", -1), ("seed", 2**64), ("seed", 1.5),
                            ("budget", math.inf), ("until", -1), ("until", "8 parsecs"), ("stop_when", "#")):
            error = self.error_of(net.run, **{name: value})
            self.assertEqual((error.code, error.subject, error.file), ("bad_option", name, None))
            self.assertTrue(str(error).startswith(f"`{name}`"), error)
        self.assertRaisesRegex(TypeError, "Did you mean 'precision'", net.run, precison=0.1)
        self.assertRaisesRegex(TypeError, "`precision` must be a number", net.run, precision="1%")
        self.assertRaisesRegex(TypeError, "a name and a value", net.set, "mu")
        self.assertRaisesRegex(TypeError, "pnsim.load", pnsim.run, QUEUE)
        self.assertRaisesRegex(pnsim.Error, "no values", net.sweep, {"mu": []}, latin=3)
        self.assertRaisesRegex(TypeError, "`check`", net.run, check="no")
        self.assertIn("`until`", str(self.error_of(net.run, every=5)))

    def test_code_of_a_net_that_cannot_be_solved(self):
        self.assertEqual(self.error_of(pnsim.load("pnml/job-shop.pn").solve).code, "needs_simulation")


class Notebook(InScratchFolder):
    def test_pictures_keep_names_as_text(self):
        net = pnsim.NetBuilder().place("<b>&", 1).transition("t", takes="<b>&").build()
        for svg in (net._repr_svg_(), net.reach().draw()._repr_svg_()):
            self.assertIn("<b>&", "".join(ElementTree.fromstring(svg).itertext()))
        self.assertNotIn("<b>", net.reach()._repr_html_())
        self.assertIn("<img", net.reach()._repr_html_())
        self.assertTrue(net.draw("png")._repr_png_().startswith(b"\x89PNG"))

    def test_reports_show_their_page(self):
        net = pnsim.load(REPAIR)
        for report in (net.run(until=50, replications=4), net.sweep({"machines": [1, 2]}, until=50, replications=4)):
            page = html.unescape(re.fullmatch('<iframe [^>]*srcdoc="([^"]*)"[^>]*></iframe>', report._repr_html_())[1])
            self.assertIn("<svg", page)
            report.save("page.html")
            self.assertEqual(pathlib.Path("page.html").read_text(encoding="utf-8"), page)

    def test_a_bad_net_still_shows_something(self):
        net = pnsim.load(REPAIR).set(machines=-1)
        self.assertIsNone(net._repr_svg_())
        self.assertIn("cannot run", repr(net))
