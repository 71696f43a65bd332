# Script behind embed_folder(): writes the files NAMES under ROOT into OUTPUT as C++.
set(entries "")
foreach(name IN LISTS NAMES)
  file(READ ${ROOT}/${name} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  string(APPEND entries "      {\"${name}\", \"${bytes}\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"util/embedded.h\"
namespace cuda_doctor {
std::span<const EmbeddedFile> ${FUNCTION}() {
  using namespace std::string_view_literals;
  static constexpr EmbeddedFile kFiles[] = {
${entries}      {}};
  return std::span(kFiles).first(std::size(kFiles) - 1);
}
}  // namespace cuda_doctor
")
