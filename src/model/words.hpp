// The former path of this header.
#pragma once

#include "support/words.hpp"  // IWYU pragma: export
