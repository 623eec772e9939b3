# Lets a program load this libpython, from the build tree and once installed.
function(_samepython_reach_libpython target)
  list(GET Python3_LIBRARIES -1 library)
  get_filename_component(folder "${library}" DIRECTORY)
  if(WIN32)
    # Windows has no run path, and looks beside the program first.
    file(GLOB runtime "${folder}/../python3*.dll" "${folder}/../vcruntime*.dll")
    if(runtime)
      set(
        copy
        "${CMAKE_COMMAND}"
        -E
        copy_if_different
        ${runtime}
        "$<TARGET_FILE_DIR:${target}>"
      )
      add_custom_command(TARGET ${target} POST_BUILD COMMAND ${copy} VERBATIM)
    endif()
  elseif(library MATCHES "\\.a$")
    # Extension modules then take Python's symbols from the program.
    set_property(TARGET ${target} PROPERTY ENABLE_EXPORTS ON)
  elseif(
    NOT CMAKE_CROSSCOMPILING
    AND NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES
    AND NOT folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES
  )
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "${folder}")
    if(CMAKE_SYSTEM_NAME MATCHES "Linux|BSD")
      # Unlike RUNPATH, RPATH outranks a LD_LIBRARY_PATH that leads to another libpython.
      target_link_options(${target} PRIVATE "LINKER:--disable-new-dtags")
    endif()
  endif()
endfunction()

# samepy_embed_python(<target>)
# Links libpython, and defines SAMEPY_PYTHON_EXECUTABLE for the program to start Python with:
#   PyConfig config;
#   PyConfig_InitPythonConfig(&config);
#   config.use_environment = 0;
#   PyConfig_SetBytesString(&config, &config.executable, SAMEPY_PYTHON_EXECUTABLE);
#   Py_InitializeFromConfig(&config);
function(samepy_embed_python target)
  _samepython_take_results(LIBRARIES)
  if(NOT TARGET ${target} OR ARGN)
    message(FATAL_ERROR "samepy_embed_python() takes one target that exists, not \"${ARGV}\".")
  elseif(NOT Python3_FOUND)
    _samepython_require_python(samepy_embed_python)
  elseif(NOT TARGET Python3::Python OR NOT Python3_LIBRARIES)
    # samepy_find_python() looks for libpython only if it is asked to, or locking is on.
    samepy_find_python(QUIET COMPONENTS Development.Embed)
  endif()
  if(NOT TARGET Python3::Python OR NOT Python3_LIBRARIES)
    message(
      FATAL_ERROR
      "samepy_embed_python(${target}) needs the headers and the libpython of "
      "${Python3_EXECUTABLE}. Install them (python3-dev or python3-devel on Linux), or choose a "
      "Python that has them."
    )
  endif()
  target_link_libraries(${target} PRIVATE Python3::Python)
  _samepython_reach_libpython(${target})

  set(path "${Python3_EXECUTABLE}")
  if(SAMEPY_EMBEDDED_EXECUTABLE)
    set(path "${SAMEPY_EMBEDDED_EXECUTABLE}")
  elseif(CMAKE_CROSSCOMPILING)
    set(path python3) # The interpreter that was found is the build machine's.
  endif()
  # Octal escapes, for the characters that C or a build tool would not leave alone.
  string(REPLACE "\\" "\\134" path "${path}")
  string(REPLACE "\"" "\\042" path "${path}")
  string(REPLACE "#" "\\043" path "${path}")
  string(REPLACE "$" "\\044" path "${path}")
  target_compile_definitions(${target} PRIVATE "SAMEPY_PYTHON_EXECUTABLE=\"${path}\"")
endfunction()
