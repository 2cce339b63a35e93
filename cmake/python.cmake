# The Python package. It is put together in python/pnsim under the build folder, from where it can be imported, and
# `pip install` copies it from there.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)
set(package "${PROJECT_BINARY_DIR}/python/pnsim")

file(GLOB binding_sources CONFIGURE_DEPENDS tools/python/*.cpp)
pybind11_add_module(pnsim_python MODULE NO_EXTRAS ${binding_sources})
pnsim_configure(pnsim_python)
set_target_properties(pnsim_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "$<1:${package}>")
target_link_libraries(pnsim_python PRIVATE pnsim pnsim_graphviz fmt::fmt)
# The time goes into the library, and optimising the bindings would make them three times as slow to compile.
target_compile_options(pnsim_python PRIVATE -O0)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Calls inside the library are then direct, and its copy of CaDiCaL cannot clash with another module's.
  target_link_options(pnsim_python PRIVATE LINKER:--exclude-libs,ALL)
endif()

file(GLOB package_sources CONFIGURE_DEPENDS tools/python/pnsim/*.py tools/python/pnsim/*.pyi tools/python/pnsim/py.typed)
add_custom_command(OUTPUT "${package}/fields.pyi"
  COMMAND "${CMAKE_COMMAND}" -E copy ${package_sources} "${package}"
  COMMAND Python::Interpreter -B "${PROJECT_SOURCE_DIR}/tools/python/write_stubs.py" "${package}"
  DEPENDS pnsim_python ${package_sources} tools/python/write_stubs.py VERBATIM)
add_custom_target(pnsim_python_package ALL DEPENDS "${package}/fields.pyi")

if(SKBUILD)
  install(DIRECTORY "${package}" DESTINATION . PATTERN __pycache__ EXCLUDE PATTERN "_core.*.so" EXCLUDE)
  install(TARGETS pnsim_python DESTINATION pnsim)
endif()
