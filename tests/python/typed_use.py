"""Only mypy reads this. It complains if a right use is refused, and also if a line that is marked as wrong passes."""

import pnsim

net = pnsim.load("queue.pn").set(servers=2)
results = net.run(until="8 h", budget=1e6)
sojourn: float = results.flows["jobs"].sojourn.mean.value
tokens: pnsim.Estimate = net.sweep({"servers": range(3)}, seed=2).points[0].places.queue.tokens
states: int = pnsim.reach(net, count_only=True).states
image: bytes = net.draw("png", arrange=True).content
servers: int = pnsim.fit_log("log.csv", "a", "b", "c", seed=2).servers
delay: str = pnsim.fit([1.5, 2], unit="min").fits[0].expression

net.run(untill=8)  # type: ignore[call-arg]
net.solve(most_states="many")  # type: ignore[arg-type]
results.flows["jobs"].sojorn  # type: ignore[attr-defined]
results.places["idle"].utilization.value  # type: ignore[union-attr]
name: str = results.firings  # type: ignore[assignment]
