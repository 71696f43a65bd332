#include "finding/quoted_line.h"

#include <fmt/format.h>

#include "util/files.h"
#include "util/json_fields.h"
#include "util/text.h"

namespace cuda_doctor {

std::string quoted(std::string_view label, const QuotedLine& line) {
  return fmt::format("{:<13}{}:{}  {}", label, fs::path(line.place.file).filename().string(),
                     line.place.line, trim(line.text));
}

CUDA_DOCTOR_JSON_FIELDS(QuotedLine, place, text)

}  // namespace cuda_doctor
