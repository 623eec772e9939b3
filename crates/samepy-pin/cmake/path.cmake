# Written by samepy. Puts the pinned Python's commands on PATH for this run of CMake.

function(_samepy_put_commands_on_path)
  file(TO_CMAKE_PATH "$ENV{PATH}" folders)

  # Where the first Python on PATH is the pinned one already, find_program should give its real
  # path, so the stand-ins go behind it.
  set(place 0)
  set(index 0)
  get_filename_component(own "${py_executable}" DIRECTORY)
  foreach(folder IN LISTS folders)
    math(EXPR index "${index} + 1")
    if(EXISTS "${folder}/python3" OR EXISTS "${folder}/python")
      if(folder STREQUAL own AND pin_owns_python3)
        set(place ${index})
      endif()
      break()
    endif()
  endforeach()
  list(APPEND folders "")
  list(INSERT folders ${place} ${pin_commands})
  list(REMOVE_ITEM folders "")
  if(NOT CMAKE_HOST_WIN32)
    list(JOIN folders ":" folders)
  endif()
  set(ENV{PATH} "${folders}")
endfunction()
