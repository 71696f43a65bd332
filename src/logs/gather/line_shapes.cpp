#include "logs/gather/line_shapes.h"

#include <xxhash.h>

#include <array>

#include "logs/gather/excerpt.h"

namespace cuda_doctor::logs {
namespace {

struct ByteRole {
  char stands_for = 0;
  unsigned char starts_number = 0;
  unsigned char continues_number = 0;
};

constexpr std::array<ByteRole, 256> kByteRoles = [] {
  std::array<ByteRole, 256> roles{};
  for (std::size_t byte = 0; byte < roles.size(); ++byte) roles[byte] = {static_cast<char>(byte)};
  for (unsigned char digit = '0'; digit <= '9'; ++digit) {
    roles[digit] = {digit == '0' ? '0' : '1', 1, 1};
  }
  for (unsigned char digit = 'a'; digit <= 'f'; ++digit) roles[digit].continues_number = 1;
  return roles;
}();

}  // namespace

std::size_t shape_of(std::string_view line) {
  std::array<char, kLongestLine + 1> shape;  // NOLINT(*-member-init): written before it is read
  std::size_t size = 0;
  unsigned in_number = 0;
  // Without branches, which numbers of varying length would defeat.
  for (const char byte : line.substr(0, kLongestLine)) {
    const ByteRole role = kByteRoles[static_cast<unsigned char>(byte)];
    const unsigned dropped = in_number & role.continues_number;
    shape[size] = role.stands_for;
    size += dropped ^ 1U;
    in_number = dropped | role.starts_number;
  }
  return XXH3_64bits(shape.data(), size);
}

}  // namespace cuda_doctor::logs
