// Keeps the path that programs written for version 0.2.0 include.
#pragma once

#include "pnsim/support/symbols.hpp"  // IWYU pragma: export
