import concurrent.futures
import os
import signal
import threading
import time

import pnsim
from support import QUEUE, REPAIR, InScratchFolder

# A run with these would take hours.
ENDLESS = dict(precision=1e-7, budget=1e13, threads=1)


class Waiting(InScratchFolder):
    def interrupt(self, call, *arguments, **options):
        """Return what the call raises at Ctrl-C. A thread sends it, which needs the GIL to be free."""
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
        self.addCleanup(timer.cancel)
        began = time.monotonic()
        timer.start()
        with self.assertRaises(KeyboardInterrupt) as caught:
            call(*arguments, **options)
        self.assertLess(time.monotonic() - began, 5)
        return caught.exception

    def test_ctrl_c_ends_a_run_and_a_sweep_with_partial_results(self):
        net = pnsim.load(QUEUE)
        self.assertTrue(self.interrupt(net.run, **ENDLESS).results.partial)
        swept = self.interrupt(net.sweep, {"mu": [1, 2]}, **ENDLESS).results
        self.assertTrue(swept.partial)
        self.assertEqual(len(swept.to_frame()), len(swept.points))

    def test_ctrl_c_ends_a_search(self):
        net = pnsim.NetBuilder()
        for i in range(40):
            net.place(f"up{i}", 1).place(f"down{i}")
            net.transition(f"fail{i}", takes=f"up{i}", puts=f"down{i}", delay=f"exponential(rate={i + 1})")
            net.transition(f"mend{i}", takes=f"down{i}", puts=f"up{i}", delay="exponential(rate=1)")
        found = self.interrupt(net.build().reach, most_states=1e9, threads=1).results
        self.assertEqual(found.stopped_by, "interrupted")
        self.assertTrue(self.interrupt(net.build().solve, threads=1).results.partial)

    def test_an_interrupted_simulation_goes_on_as_if_nothing_had_happened(self):
        net = pnsim.parse("place p\ntick: -> p  delay 1")
        game = pnsim.Simulation(net)
        self.interrupt(game.run_until, 1e12)
        made = game.firings()
        self.assertEqual((game.step(), game.tokens("p")), ((made + 1, "tick"), made + 1))

    def test_progress_is_told_on_the_calling_thread_and_may_end_the_work(self):
        def give_up(progress):
            raise TimeoutError(progress, threading.current_thread())

        with self.assertRaises(TimeoutError) as caught:
            pnsim.load(QUEUE).run(progress=give_up, **ENDLESS)
        self.assertIsInstance(caught.exception.args[0], pnsim.Progress)
        self.assertIs(caught.exception.args[1], threading.current_thread())

    def test_threads_share_a_net(self):
        net = pnsim.load(REPAIR)

        def broken(seed):
            return net.run(until=100, replications=20, seed=seed).places.broken.tokens

        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(broken, range(8))), list(map(broken, range(8))))

    def test_a_simulation_that_advances_keeps_other_threads_away(self):
        game = pnsim.Simulation(pnsim.load(QUEUE))
        with concurrent.futures.ThreadPoolExecutor(1) as pool:
            advancing = pool.submit(game.run_for, 5e6)
            with self.assertRaisesRegex(pnsim.Error, "another thread"):
                while not advancing.done():
                    game.now
                    time.sleep(0.001)
            self.assertEqual(advancing.result(), 5e6)
