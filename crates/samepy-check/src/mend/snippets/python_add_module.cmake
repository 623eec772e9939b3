# FindPythonLibs used to provide this.
function(python_add_module name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "${PYTHON_MODULE_PREFIX}")
  if(WIN32 AND NOT CYGWIN)
    set_target_properties(${name} PROPERTIES SUFFIX ".pyd")
  endif()
endfunction()
