# Written by samepy. CMake runs this before every project(), as CMAKE_PROJECT_INCLUDE_BEFORE.

include("${CMAKE_CURRENT_LIST_DIR}/enter.cmake")

# The hooks that the user had in this place. One that a superbuild has forwarded may lead back here.
if(NOT _samepy_is_in_hook)
  set(_samepy_is_in_hook TRUE)
  foreach(_samepy_file IN LISTS SAMEPY_PROJECT_INCLUDE_BEFORE)
    include("${_samepy_file}" NO_POLICY_SCOPE)
  endforeach()
  unset(_samepy_is_in_hook)
endif()
