#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "layout/captures.h"
#include "layout/host_questions.h"
#include "layout/layout.h"
#include "layout/prediction.h"

namespace cuda_doctor {

// One class as the host and the device know it. Names differ between the sides, so they are paired
// by the way that leads to them: kernel, parameter position, then members.
struct TypePair {
  const Record* host = nullptr;
  int device = kNoRecord;
  bool is_closure = false;
  bool from_cast = false;
  std::vector<std::string> path;
  std::vector<std::size_t> parts;  // the pairs of its bases and by-value members

  // What names the type where its own name does not: a member of another pair, or a variable.
  std::optional<std::size_t> holder;
  std::string holder_member;
  std::string variable;
  bool is_own_parameter = false;
};

struct ValueParameter {
  std::string kernel;
  std::size_t position = 0;
  std::size_t pair = 0;
};

struct Pairing {
  std::deque<TypePair> pairs;
  std::deque<Record> renamed_wrappers;
  std::vector<ValueParameter> value_parameters;
  std::map<std::string, BuiltinType> builtins;
  std::vector<CrossingType> differing_scalars;  // met as a parameter, or behind a pointer
  std::vector<std::string> kernels;
  std::vector<std::string> unpaired;           // kernels and variables
  std::vector<std::string> host_only_kernels;  // instantiated by host code, absent on the device
};

// Closures in `device` get their captures' names.
Pairing pair_types(const HostTypes& host, DeviceSide& device, const std::vector<LambdaSite>& sites);

}  // namespace cuda_doctor
