#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cuda_doctor {

// The source files that findings point into, each read once.
class SourceFiles {
 public:
  // Empty unless `file` is a readable text file of a source's size.
  const std::vector<std::string_view>& lines(const std::string& file);

 private:
  struct Source {
    std::string content;
    std::vector<std::string_view> lines;
  };
  std::map<std::string, Source> sources_;
};

// A redacted path (`~/a.cu`) as this machine spells it; anything else comes back unchanged.
std::string expand_home(const std::string& path);

// How a subject is spelt where it is declared: "Params" for "sim::Params<float>".
std::string unqualified_name(std::string_view subject);

}  // namespace cuda_doctor
