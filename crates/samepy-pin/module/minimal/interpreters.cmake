# Finds a program without leaving a cache entry.
function(_samepython_find_program out)
  find_program(_SAMEPYTHON_PROGRAM ${ARGN} NO_CMAKE_FIND_ROOT_PATH)
  set(${out} "${_SAMEPYTHON_PROGRAM}" PARENT_SCOPE)
  unset(_SAMEPYTHON_PROGRAM CACHE)
endfunction()

function(_samepython_python_in out)
  set(names "NAMES;python3;python;pypy3;NAMES_PER_DIR")
  _samepython_find_program(found ${names} PATHS ${ARGN} PATH_SUFFIXES bin Scripts NO_DEFAULT_PATH)
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

# The text of pyvenv.cfg; empty if the interpreter is not a venv's.
function(_samepython_venv_config out executable)
  get_filename_component(config "${executable}/../../pyvenv.cfg" ABSOLUTE)
  set(text "")
  if(EXISTS "${config}")
    file(READ "${config}" text)
  endif()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Prints a Python expression, framed because site hooks may print too. Empty on failure.
function(_samepython_ask out executable module expression)
  set(code "import os, sys; sys.path = [p for p in sys.path if p]; import ${module}\n")
  string(APPEND code "os.write(1, os.fsencode('<samepy>%s</samepy>' % (${expression})))")
  set(options "ERROR_QUIET;TIMEOUT;30;ENCODING;UTF8")
  execute_process(COMMAND "${executable}" -c "${code}" OUTPUT_VARIABLE output ${options})
  string(REGEX MATCH "<samepy>(.*)</samepy>" framed "${output}")
  string(REPLACE "\\" "/" answer "${CMAKE_MATCH_1}")
  set(${out} "${answer}" PARENT_SCOPE)
endfunction()
