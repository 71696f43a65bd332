#pragma once

#include <map>
#include <string>
#include <vector>

#include "binary/type_graph.h"
#include "layout/windows/outline.h"

namespace cuda_doctor {

struct ClassTraits {
  int packing = 0;
  LayoutAttributes attributes;
  std::map<std::string, LayoutAttributes> members;   // by name
  bool is_plain_data = true;                         // so that nothing is put into its tail padding
  std::map<std::string, std::string> written_types;  // of members: the typedef or enumeration
  std::string unknown;  // why its layout cannot be told; empty if it can
};

// Classes with all that decides their layout, and nothing that needs a header. Each comes after
// those that it holds. Fields are in the order of declaration, a scalar's type is named as C++
// spells it, and a field with neither name nor class is an unnamed bit-field.
struct Skeleton {
  TypeGraph graph;
  std::vector<ClassTraits> traits;  // in step with `graph`
};

// `record` and the classes that it holds, so `record` is the last.
Skeleton part_of(const Skeleton& skeleton, int record);

// Makes a skeleton from the host's debug information alone.
class SkeletonMaker {
 public:
  explicit SkeletonMaker(const TypeGraph& host) : host_(host) {}

  // Each returns the index in the skeleton.
  int add(int record);
  int add(Record record);

  // With `is_plain_data` set as the host compiler was seen to decide.
  Skeleton finish();

 private:
  void simplify(TypeUse& type);
  void note_reuse(int record, std::int64_t bit_offset);

  const TypeGraph& host_;
  Skeleton skeleton_;
  std::map<int, int> indexes_;
};

// Whether the class or one of its bases declares a virtual function.
bool is_polymorphic(const TypeGraph& graph, const Record& record);

}  // namespace cuda_doctor
