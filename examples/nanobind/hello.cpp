#include <nanobind/nanobind.h>

#include <stdexcept>

NB_MODULE(hello, module) {
  module.def("add", [](long a, long b) { return a + b; });
  module.def("fail", [] { throw std::invalid_argument("thrown in C++"); });
}
