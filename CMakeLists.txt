cmake_minimum_required(VERSION 3.22)
project(pnsim VERSION 0.2.0 DESCRIPTION "Timed Petri nets and automata, with queueing statistics" LANGUAGES CXX)

option(PNSIM_BUILD_TESTS "Build the tests" OFF)
option(PNSIM_MPI "Build pnsim::mpi and the module behind --mpi, if MPI is installed" ON)
option(PNSIM_PYTHON "Build the Python package in python/pnsim; needs pybind11" OFF)
option(PNSIM_SANITIZE "Build with ASan, UBSan and the assertions of libstdc++" OFF)
option(PNSIM_UNITY "Compile each folder as one unit: quicker from nothing, slower after a change" ON)
option(PNSIM_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(if_top_level REQUIRED)
else()
  # Another project builds, and needs the dependencies of, only what it links.
  set(if_top_level QUIET)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

find_package(Boost 1.74 REQUIRED)
# pip, through scikit-build-core, wants the Python package alone.
if(NOT SKBUILD)
  find_package(CLI11 ${if_top_level})
endif()
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig ${if_top_level})
find_package(Threads REQUIRED)
find_path(EIGEN_INCLUDE_DIR eigen3/Eigen/Core REQUIRED)
find_path(CADICAL_INCLUDE_DIR cadical.hpp REQUIRED)
find_library(CADICAL_LIBRARY cadical REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
# Ubuntu 22.04 has no CMake package for tinyxml2.
find_path(TINYXML2_INCLUDE_DIR tinyxml2.h REQUIRED)
find_library(TINYXML2_LIBRARY tinyxml2 REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(GRAPHVIZ ${if_top_level} IMPORTED_TARGET libgvc libcgraph)
endif()

include(cmake/embed.cmake)
include(cmake/unity.cmake)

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
  # So that the libraries can go into a shared one, at no cost to inlining.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  if(PNSIM_SANITIZE)
    # The tests spend their time in the library. Everything else gets the level that compiles fastest.
    target_compile_options(${target} PRIVATE $<IF:$<STREQUAL:${target},pnsim>,-O1,-Og>
      -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
    target_link_options(${target} PUBLIC -fsanitize=address,undefined)
  endif()
  pnsim_unite(${target})
endfunction()

pnsim_embed(report/page/embedded.hpp report::page_style src/report/page/page.css)
pnsim_embed(report/page/embedded.hpp report::page_script src/report/page/replay.js)
foreach(module batcher breakdown impatient_queue shift station)
  pnsim_embed(formats/embedded.hpp formats::${module}_module pnml/modules/${module}.pn)
endforeach()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/(graphviz|mpi)/[^/]*$")
add_library(pnsim STATIC ${library_sources} ${embedded_sources})
add_library(pnsim::pnsim ALIAS pnsim)
set_source_files_properties(src/results/provenance.cpp PROPERTIES COMPILE_DEFINITIONS PNSIM_VERSION="${PROJECT_VERSION}")
pnsim_configure(pnsim)
target_include_directories(pnsim PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" PRIVATE src)
target_include_directories(pnsim SYSTEM PRIVATE ${CADICAL_INCLUDE_DIR} ${EIGEN_INCLUDE_DIR} ${TINYXML2_INCLUDE_DIR})
target_link_libraries(pnsim
  PUBLIC Threads::Threads
  PRIVATE fmt::fmt $<INSTALL_INTERFACE:cadical> $<INSTALL_INTERFACE:csv> $<INSTALL_INTERFACE:tinyxml2> $<INSTALL_INTERFACE:utf8proc>
    $<BUILD_INTERFACE:${CADICAL_LIBRARY}>
    "$<BUILD_INTERFACE:${CSV_LIBRARY};${TINYXML2_LIBRARY};${UTF8PROC_LIBRARY};Boost::headers;nlohmann_json::nlohmann_json>")

# Apart, so that a program that draws nothing need not link Graphviz.
if(GRAPHVIZ_FOUND)
  file(GLOB graphviz_sources CONFIGURE_DEPENDS src/graphviz/*.cpp)
  add_library(pnsim_graphviz STATIC ${graphviz_sources})
  add_library(pnsim::graphviz ALIAS pnsim_graphviz)
  pnsim_configure(pnsim_graphviz)
  target_include_directories(pnsim_graphviz PRIVATE src)
  target_link_libraries(pnsim_graphviz PUBLIC pnsim PRIVATE fmt::fmt PkgConfig::GRAPHVIZ)
endif()

if(GRAPHVIZ_FOUND AND CLI11_FOUND)
  file(GLOB program_sources CONFIGURE_DEPENDS tools/pnsim/*.cpp)
  add_executable(pnsim_program ${program_sources})
  pnsim_configure(pnsim_program)
  set_target_properties(pnsim_program PROPERTIES OUTPUT_NAME pnsim)
  target_compile_definitions(pnsim_program PRIVATE PNSIM_VERSION="${PROJECT_VERSION}")
  target_link_libraries(pnsim_program PRIVATE pnsim pnsim_graphviz CLI11::CLI11 fmt::fmt ${CMAKE_DL_LIBS})
endif()

include(cmake/mpi.cmake)
if(PNSIM_PYTHON)
  include(cmake/python.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  include(cmake/install.cmake)
endif()

if(PNSIM_BUILD_TESTS)
  file(GLOB example_sources CONFIGURE_DEPENDS tools/examples/*.cpp)
  foreach(source IN LISTS example_sources)
    cmake_path(GET source STEM example)
    add_executable(example_${example} "${source}")
    pnsim_configure(example_${example})
    # The examples spend their time in the library, so optimising them would only lengthen the build.
    target_compile_options(example_${example} PRIVATE -O0)
    target_link_libraries(example_${example} PRIVATE pnsim Boost::headers)
    list(APPEND example_targets example_${example})
  endforeach()

  add_executable(pnsim_benchmark tools/benchmark/simulate.cpp)
  pnsim_configure(pnsim_benchmark)
  target_compile_options(pnsim_benchmark PRIVATE -O2)
  target_compile_definitions(pnsim_benchmark PRIVATE PNSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(pnsim_benchmark PRIVATE pnsim fmt::fmt)

  add_executable(pnsim_machine_benchmark tools/benchmark/machines.cpp)
  pnsim_configure(pnsim_machine_benchmark)
  target_compile_definitions(pnsim_machine_benchmark PRIVATE PNSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(pnsim_machine_benchmark PRIVATE pnsim fmt::fmt)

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
