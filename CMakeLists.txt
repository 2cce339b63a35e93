cmake_minimum_required(VERSION 3.22)
project(pnsim VERSION 0.1.0 DESCRIPTION "Timed Petri nets with queueing statistics" LANGUAGES CXX)

option(PNSIM_BUILD_TESTS "Build the tests" OFF)
option(PNSIM_MPI "Build pnsim::mpi and the module behind --mpi, if MPI is installed" ON)
option(PNSIM_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(tinyxml2 REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
pkg_check_modules(GRAPHVIZ REQUIRED IMPORTED_TARGET libgvc libcgraph)

function(pnsim_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # Without fused multiply-add, a seed gives the same draws whatever the processor flags.
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers)
  # g++ 12 warns falsely inside "literal" + std::string (GCC bug 105329).
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
  if(PNSIM_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

include(cmake/embed.cmake)
pnsim_embed(page_style src/report/page/page.css)
pnsim_embed(page_script src/report/page/replay.js)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB graphviz_sources CONFIGURE_DEPENDS src/graphviz/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/(graphviz|mpi)/[^/]*$")
add_library(pnsim STATIC ${library_sources} ${embedded_sources})
set_source_files_properties(src/results/provenance.cpp PROPERTIES COMPILE_DEFINITIONS PNSIM_VERSION="${PROJECT_VERSION}")
add_library(pnsim::pnsim ALIAS pnsim)
pnsim_configure(pnsim)
target_include_directories(pnsim PUBLIC include PRIVATE src)
target_link_libraries(pnsim PRIVATE Boost::headers fmt::fmt nlohmann_json::nlohmann_json Threads::Threads tinyxml2::tinyxml2 ${CSV_LIBRARY})

# Apart, so that a program that draws nothing need not link Graphviz.
add_library(pnsim_graphviz STATIC ${graphviz_sources})
add_library(pnsim::graphviz ALIAS pnsim_graphviz)
pnsim_configure(pnsim_graphviz)
target_include_directories(pnsim_graphviz PRIVATE src)
target_link_libraries(pnsim_graphviz PUBLIC pnsim PRIVATE fmt::fmt PkgConfig::GRAPHVIZ)

# Vectorising neighbouring fields makes the step load in wider pieces than it has just stored, which stalls.
set_source_files_properties(src/simulation/engine.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)

file(GLOB program_sources CONFIGURE_DEPENDS tools/pnsim/*.cpp)
add_executable(pnsim_program ${program_sources})
pnsim_configure(pnsim_program)
set_target_properties(pnsim_program PROPERTIES OUTPUT_NAME pnsim)
target_compile_definitions(pnsim_program PRIVATE PNSIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(pnsim_program PRIVATE pnsim pnsim_graphviz CLI11::CLI11 fmt::fmt ${CMAKE_DL_LIBS})

include(cmake/mpi.cmake)

if(PNSIM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

option(PNSIM_FUZZ "Build the readers' fuzzer, with sanitizers; needs clang" OFF)
if(PNSIM_FUZZ)
  target_compile_options(pnsim PUBLIC -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  target_link_options(pnsim PUBLIC -fsanitize=address,undefined)
  add_executable(pnsim_fuzz tools/fuzz/readers.cpp)
  pnsim_configure(pnsim_fuzz)
  target_link_libraries(pnsim_fuzz PRIVATE pnsim -fsanitize=fuzzer)
endif()
