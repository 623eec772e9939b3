# Written by samepy. Runs the find module `_samepy_module` under the project's policies.

# The deprecated modules are served where CMP0148 has removed them, in this file's own scope of
# policies. Going back to a version without that policy, unlike setting it to OLD, draws no warning.
cmake_policy(PUSH)
if(POLICY CMP0148)
  cmake_policy(GET CMP0148 _samepy_removed)
  if(_samepy_removed STREQUAL "NEW" AND _samepy_module MATCHES "(Interp|Libs)[.]cmake$")
    cmake_policy(VERSION 3.26)
  endif()
  unset(_samepy_removed)
endif()
include("${_samepy_module}")
cmake_policy(POP)
