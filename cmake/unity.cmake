# The general rules are compiled as one unit, so that the compiler can flatten the calls between their files.
# With PNSIM_UNITY, so is each folder, which makes a build from nothing and its lint several times faster.
# clang's analyser looks into included sources only where the unit's name has "UnifiedSource" in it.
function(pnsim_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(LENGTH sources count)
  foreach(source IN LISTS sources)
    get_source_file_property(group "${source}" UNITY_GROUP)
    if(group OR NOT PNSIM_UNITY OR count EQUAL 1)
      continue()
    endif()
    cmake_path(GET source PARENT_PATH folder)
    # These layers are each one unit, whatever subfolders they have.
    string(REGEX REPLACE "(/src/(experiment|net|simulation|statespace))/[^/]+$" "\\1" folder "${folder}")
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "UnifiedSource_${folder}")
  endforeach()
endfunction()

set(rules clocks/clock_bank clocks/clocks engine/enabling engine/firing fast/one_customer tokens/carrying
  tokens/counting tokens/customer_tracker tokens/taking tokens/token_queue)
list(TRANSFORM rules REPLACE ".+" "src/simulation/\\0.cpp")
set_source_files_properties(${rules} PROPERTIES UNITY_GROUP UnifiedSource_rules)

# Vectorising neighbouring fields makes the step load in wider pieces than it has just stored, which stalls, and the
# loops of a firing are too short to gain.
set_source_files_properties(src/simulation/engine/engine.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
set_source_files_properties("${PROJECT_BINARY_DIR}/CMakeFiles/pnsim.dir/Unity/unity_UnifiedSource_rules_cxx.cxx"
  PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
