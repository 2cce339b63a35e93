// All that most programs need. Pictures, pages, plans and ranks have headers of their own; docs/guides/library.md lists
// them.
#pragma once

#include "pnsim/analysis/reach.hpp"
#include "pnsim/analysis/solve.hpp"
#include "pnsim/automata/dont_cares.hpp"
#include "pnsim/automata/machine_run.hpp"
#include "pnsim/automata/operations.hpp"
#include "pnsim/experiment/run.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/formats/machine.hpp"
#include "pnsim/model/build.hpp"
#include "pnsim/model/settings.hpp"
#include "pnsim/net/attach.hpp"
#include "pnsim/report/report.hpp"
#include "pnsim/simulation/simulation.hpp"
