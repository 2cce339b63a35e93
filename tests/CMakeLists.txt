find_package(GTest REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "/package/[^/]*$")
add_executable(pnsim_tests ${test_sources})
pnsim_configure(pnsim_tests)
# The time goes into the library, and optimising the tests themselves would double the build.
target_compile_options(pnsim_tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_include_directories(pnsim_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_include_directories(pnsim_tests SYSTEM PRIVATE ${TINYXML2_INCLUDE_DIR})
target_compile_definitions(pnsim_tests PRIVATE
  PNSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PNSIM_PROGRAM="$<TARGET_FILE:pnsim_program>")
target_link_libraries(pnsim_tests PRIVATE
  pnsim pnsim_graphviz Boost::headers ${TINYXML2_LIBRARY} nlohmann_json::nlohmann_json GTest::gmock GTest::gtest_main)
add_dependencies(pnsim_tests pnsim_program ${example_targets})

if(TARGET pnsim_mpi)
  set_source_files_properties(mpi/ranks_test.cpp PROPERTIES COMPILE_DEFINITIONS PNSIM_MPIEXEC="${MPIEXEC_EXECUTABLE}")
endif()

include(GoogleTest)
gtest_discover_tests(pnsim_tests PROPERTIES TIMEOUT 300 DISCOVERY_TIMEOUT 60)

if(PNSIM_PYTHON)
  add_test(NAME Python COMMAND Python::Interpreter -B -m unittest discover --start-directory "${CMAKE_CURRENT_SOURCE_DIR}/python")
  set_tests_properties(Python PROPERTIES TIMEOUT 300
    ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;PNSIM_PROGRAM=$<TARGET_FILE:pnsim_program>")
endif()

# These need git, and the last needs dpkg-dev and file.
set(ways install fetch)
if(EXISTS /etc/debian_version)
  list(APPEND ways deb)
endif()
foreach(way IN LISTS ways)
  add_test(NAME Package.${way} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/package/check" ${way} "${PROJECT_BINARY_DIR}")
  set_tests_properties(Package.${way} PROPERTIES LABELS package RESOURCE_LOCK install_manifest TIMEOUT 1200)
endforeach()
set_tests_properties(Package.fetch PROPERTIES RESOURCE_LOCK "" COST 100)
