# pnsim_embed(HEADER FUNCTION FILE) adds to `embedded_sources` a source that defines pnsim::FUNCTION(), which HEADER
# declares, as the text of FILE. The build makes it anew when FILE changes, by running this file as a script.
if(CMAKE_SCRIPT_MODE_FILE)
  file(READ "${input}" text)
  file(WRITE "${output}" "#include \"${header}\"\n\n"
    "std::string_view pnsim::${name}() { return R\"embedded(${text})embedded\"; }\n")
  return()
endif()

function(pnsim_embed header name file)
  string(MAKE_C_IDENTIFIER "${name}" stem)
  set(output "${PROJECT_BINARY_DIR}/embedded/${stem}.cpp")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-Dheader=${header}" "-Dname=${name}" "-Dinput=${PROJECT_SOURCE_DIR}/${file}"
      "-Doutput=${output}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS "${file}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}" VERBATIM)
  set(embedded_sources ${embedded_sources} "${output}" PARENT_SCOPE)
endfunction()
