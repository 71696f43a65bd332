#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "binary/type_graph.h"

// The host passes an extended lambda as a wrapper with members `f1`, `f2`..., the device sees a
// closure. Which variable each wrapper member holds shows only in the call that fills it.

namespace cuda_doctor {

struct LambdaSite {
  Location location;
  int number = 0;                     // among the extended lambdas of its function
  std::vector<std::string> captures;  // empty where the written list leaves no doubt
};

// `host_source` is nvcc's `*.cudafe1.cpp`.
std::vector<LambdaSite> find_lambda_sites(std::string_view host_source);

bool is_lambda_wrapper(const Record& host);

// The number in the first lambda tag of a type's name; 0 if it has none.
int lambda_number(std::string_view type_name);

// Gives both records' fields the names of the captures, so that they compare like any struct.
void name_captures(const TypeGraph& host_graph, Record& wrapper, Record& closure,
                   const std::vector<LambdaSite>& sites);

}  // namespace cuda_doctor
