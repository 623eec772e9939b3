# Written by samepy. From CMake 4.5 on, a launcher makes CMake write each custom command's list of
# outputs to a file in CMakeFiles/c, at every configure. Only its instrumentation reads them. They slow
# a large build, and the folder makes a target named `c` look up to date.

# CMake 4.5 does without the files where their folder's name is taken.
function(_samepy_prevent_output_lists)
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/c")
  _samepy_may_be_instrumented()
  if(instrumented OR CMAKE_VERSION VERSION_GREATER_EQUAL 4.6)
    if(NOT IS_DIRECTORY "${folder}")
      file(REMOVE "${folder}")
    endif()
  elseif(TARGET c)
    # To the build tool, a link that leads nowhere is a missing file. Windows may refuse to make one.
    file(REMOVE_RECURSE "${folder}")
    file(CREATE_LINK samepy-nowhere "${folder}" SYMBOLIC RESULT ignored)
  elseif(IS_DIRECTORY "${folder}" OR NOT EXISTS "${folder}")
    file(REMOVE_RECURSE "${folder}")
    file(TOUCH "${folder}")
  endif()
endfunction()

# Sets `instrumented`, from the places where cmake-instrumentation(7) looks for a query.
function(_samepy_may_be_instrumented)
  set(instrumented "$ENV{CTEST_USE_INSTRUMENTATION}")
  foreach(
    settings
    "${CMAKE_BINARY_DIR}/.cmake"
    "$ENV{CMAKE_CONFIG_DIR}"
    "$ENV{XDG_CONFIG_HOME}/cmake"
    "$ENV{XDG_CONFIG_HOME}/CMake"
    "$ENV{HOME}/.config/cmake"
    "$ENV{HOME}/Library/Application Support/CMake"
    "$ENV{LOCALAPPDATA}/CMake"
  )
    if(EXISTS "${settings}/instrumentation")
      set(instrumented TRUE)
    endif()
  endforeach()
  set(instrumented "${instrumented}" PARENT_SCOPE)
endfunction()
