# Written by samepy. Wraps execute_process(), to pin a CMake that it starts to configure: no variable
# of the environment can do that. All else is passed on as it is.

# Defining a command again keeps the old one with an underscore in front. Doing it twice puts CMake's
# own out of reach of a project that wraps it too.
if(NOT COMMAND _execute_process)
  function(execute_process)
    set(_samepy_words "${ARGV}")
    _samepy_require(sub-builds _samepy_spell_process)
    _samepy_spell_process(${ARGC})
    cmake_language(EVAL CODE "__execute_process(${_samepy_call})")
    foreach(_samepy_output IN LISTS _samepy_outputs)
      set(${_samepy_output} "${${_samepy_output}}" PARENT_SCOPE)
    endforeach()
  endfunction()

  function(_execute_process)
  endfunction()
endif()
