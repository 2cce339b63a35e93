// The former path of this header.
#pragma once

#include "support/unicode.hpp"  // IWYU pragma: export
