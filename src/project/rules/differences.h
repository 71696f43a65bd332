#pragma once

#include <set>
#include <string>
#include <vector>

#include "project/project.h"
#include "project/rules/programs.h"

namespace cuda_doctor {

// An innermost type that host and device lay out differently, at its first appearance.
// The instances of one template that differ in one way count as one.
struct SideDifference {
  const ProjectUnit* unit = nullptr;
  const CrossingType* type = nullptr;
  std::set<std::string> files;
  std::set<std::string> archs;
  bool host_uses_it = false;
  std::vector<const CrossingType*> instances;  // `type` first

  void absorb(const SideDifference& other);
};

std::vector<SideDifference> side_differences(const Project& project);

// An innermost class of a CUDA file that another file's host code lays out differently.
struct FileDifference {
  const ProjectUnit* unit = nullptr;   // the CUDA file
  const CrossingType* type = nullptr;  // absent if it stays on the host
  const HostRecord* record = nullptr;
  const ProjectUnit* other_unit = nullptr;
  const HostRecord* other_record = nullptr;
  std::string first_different_member;
  std::string shared_through;  // if it stays on the host: a function or variable of both files
  std::vector<FileDifference> more_instances;

  void absorb(const FileDifference& other);
};

std::vector<FileDifference> file_differences(const Project& project);

// Whether another file's layout of this type is worth comparing.
bool is_compared_across_files(const CrossingType& type);

bool host_layouts_agree(const HostRecord& left, const HostRecord& right);

}  // namespace cuda_doctor
