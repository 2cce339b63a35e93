# An outside project, which gets pnsim from GIT_URL or else from an installation.
cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES CXX)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(pnsim GIT_REPOSITORY "${GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(pnsim)
  if(TARGET pnsim_tests)
    message(FATAL_ERROR "The tests of pnsim would be built")
  endif()
else()
  find_package(pnsim 0.1 REQUIRED COMPONENTS graphviz)
  add_executable(drawing outside.cpp)
  target_compile_definitions(drawing PRIVATE DRAWING)
  target_link_libraries(drawing PRIVATE pnsim::graphviz)
endif()

add_executable(outside outside.cpp)
# Without --as-needed, every library on the link line shows in ldd.
target_link_libraries(outside PRIVATE -Wl,--no-as-needed pnsim::pnsim)
