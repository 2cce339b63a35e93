# MPI is optional, and nothing else links it: loading its libraries would slow the start of every command.
if(PNSIM_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(NOT PNSIM_MPI OR NOT MPI_CXX_FOUND)
  return()
endif()

add_library(pnsim_mpi STATIC src/mpi/ranks.cpp)
add_library(pnsim::mpi ALIAS pnsim_mpi)
pnsim_configure(pnsim_mpi)
target_include_directories(pnsim_mpi PRIVATE src)
target_link_libraries(pnsim_mpi PUBLIC pnsim PRIVATE MPI::MPI_CXX)

if(NOT TARGET pnsim_program)
  return()
endif()

# The program loads this under --mpi, from its own folder or from where both are installed.
add_library(pnsim_mpi_module MODULE $<TARGET_OBJECTS:pnsim_mpi>)
set_target_properties(pnsim_mpi_module PROPERTIES OUTPUT_NAME pnsim-mpi LINKER_LANGUAGE CXX)
target_link_libraries(pnsim_mpi_module PRIVATE pnsim MPI::MPI_CXX)
add_dependencies(pnsim_mpi_module pnsim_mpi)
add_dependencies(pnsim_program pnsim_mpi_module)
set_property(TARGET pnsim_program APPEND PROPERTY BUILD_RPATH "$ORIGIN")
