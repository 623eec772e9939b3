#include <pybind11/pybind11.h>

#include <stdexcept>

PYBIND11_MODULE(hello, module) {
  module.def("add", [](long a, long b) { return a + b; });
  module.def("fail", [] { throw std::invalid_argument("thrown in C++"); });
}
