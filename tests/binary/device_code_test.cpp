#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <set>

#include "binary/builders.h"
#include "binary/container_reader.h"
#include "ptx/ptx_kernels.h"

namespace cuda_doctor::binaries::device_code_tests {

using namespace builders;
using Names = std::set<std::string>;

Container first_container(const std::string& bytes, bool thorough) {
  ImageReader reader;
  return read_container(read_fatbin_headers(ByteSource(bytes)).at(0), reader, thorough).container;
}

Names kernels_of(const Container& container, std::size_t image) {
  Names names;
  for (const auto index : container.images.at(image).kernels)
    names.insert(container.kernels.at(index).symbol);
  return names;
}

std::string ptx(const Names& kernels) {
  std::string text = ".version 8.4\n.target sm_80\n";
  for (const std::string& name : kernels) text += ".visible .entry " + name + "(\n)\n{\n}\n";
  return text;
}

TEST_CASE("kernels survive every codec, skimmed or read whole") {
  CHECK(rc::check([](bool thorough, bool large) {
    const auto name =
        rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::inRange('a', 'z')));
    const auto kernels = *rc::gen::container<Names>(name);
    const Codec codec = *rc::gen::element(Codec::none, Codec::lz4, Codec::zstd);
    const std::string image = cubin({kernels.begin(), kernels.end()}, large ? 200'000 : 0);
    const Container read = first_container(
        container(entry(2, 90, image, codec) + entry(1, 80, ptx(kernels), codec)), thorough);
    RC_ASSERT(kernels_of(read, 0) == kernels);
    RC_ASSERT(kernels_of(read, 1) == kernels);
  }));
}

TEST_CASE("skimming follows section names over many blocks") {
  std::vector<std::string> kernels(3000);
  for (std::size_t index = 0; index < kernels.size(); ++index)
    kernels[index] = fmt::format("k{:0>200}", index);
  for (const Codec codec : {Codec::lz4, Codec::zstd}) {
    CHECK(first_container(container(entry(2, 90, cubin(kernels), codec)), false).kernels.size() ==
          3000);
  }
}

TEST_CASE("headers give suffixes and the PTX version; padding is skipped") {
  const std::string bytes =
      container(entry(2, 90, cubin({}), Codec::none, 0x100000) + entry(64, 90, "?", Codec::none)) +
      std::string(24, '\0') + container(entry(1, 100, ptx({}), Codec::none, 0x200000));
  const auto containers = read_fatbin_headers(ByteSource(bytes));
  REQUIRE(containers.size() == 2);
  REQUIRE(containers[0].size() == 2);
  CHECK(containers[0][1].image.kind == ImageKind::unknown);
  CHECK(containers[0][0].image.name() == "sm_90a");
  CHECK(containers[1].at(0).image.name() == "compute_100f");
  CHECK(containers[1].at(0).image.ptx_version.text() == "8.4");
}

TEST_CASE("a fat binary that is cut anywhere is refused") {
  const std::string bytes = container(entry(2, 90, cubin({"a"}), Codec::zstd));
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    CHECK_THROWS_AS(first_container(bytes.substr(0, size), true), Error);
  }
}

TEST_CASE("damage to one container leaves the next as it was, for the same reader") {
  CHECK(rc::check([](const std::vector<std::pair<std::uint16_t, char>>& changes) {
    const Codec codec = *rc::gen::element(Codec::none, Codec::lz4, Codec::zstd);
    const std::string sound =
        container(entry(2, 90, cubin({"a", "b"}), codec) + entry(1, 80, ptx({"a"}), codec));
    std::string damaged = sound;
    for (const auto& change : std::span(changes).first(changes.size() % 4))
      damaged[change.first % damaged.size()] = change.second;
    ImageReader reader;
    const auto read = [&](const std::string& bytes) {
      return read_container(read_fatbin_headers(ByteSource(bytes)).at(0), reader, true).container;
    };
    try {
      read(damaged);
    } catch (const Error&) {
      RC_ASSERT(damaged != sound);
    }
    const Container next = read(sound);
    RC_ASSERT(kernels_of(next, 0) == (Names{"a", "b"}));
    RC_ASSERT(kernels_of(next, 1) == Names{"a"});
  }));
}

TEST_CASE("any containers of any images are listed as they were written") {
  CHECK(rc::check([] {
    using Listing = std::vector<std::vector<std::pair<std::string, std::size_t>>>;
    Listing written(*rc::gen::inRange<std::size_t>(1, 4));
    std::string bytes;
    for (auto& images : written) {
      std::string entries;
      for (int count = *rc::gen::inRange(0, 4); count > 0; --count) {
        const int sm = *rc::gen::inRange(50, 130);
        const int suffix = *rc::gen::inRange(0, 3);
        const bool is_ptx = *rc::gen::arbitrary<bool>();
        const std::string data(8 * *rc::gen::inRange<std::size_t>(1, 40), 'x');
        const Codec codec = *rc::gen::element(Codec::none, Codec::lz4, Codec::zstd);
        entries += entry(is_ptx ? 1 : 2, sm, data, codec, std::uint64_t{0x100000} * suffix);
        images.emplace_back(
            fmt::format("{}_{}{}", is_ptx ? "compute" : "sm", sm, std::array{"", "a", "f"}[suffix]),
            data.size());
      }
      bytes += container(entries) + std::string(8 * *rc::gen::inRange<std::size_t>(0, 100), '\0');
    }
    Listing read;
    for (const FatbinContainer& entries : read_fatbin_headers(ByteSource(bytes))) {
      read.emplace_back();
      for (const FatbinEntry& each : entries)
        read.back().emplace_back(each.image.name(), each.unpacked_size);
    }
    RC_ASSERT(read == written);
  }));
}

TEST_CASE("sizes past the limits are refused before anything is unpacked") {
  const auto claiming = [](std::uint64_t size) {
    std::string image = entry(2, 90, cubin({"a"}), Codec::zstd);
    put(image, 56, size);
    return image;
  };
  const auto refusal = [](const std::string& entries) -> std::string {
    const std::string bytes = container(entries);
    try {
      read_fatbin_headers(ByteSource(bytes));
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  };
  CHECK(refusal(claiming(kLargestPiece + 1)).ends_with("over the limit of 1024 MiB"));
  CHECK(refusal(claiming(kLargestPiece) + claiming(kLargestPiece)).ends_with("200 times its size"));
}

TEST_CASE("PTX kernels are definitions, not declarations, comments or functions") {
  const ImageContent content = read_ptx(
      "// \xff\r\n.version 8.8\r\n.target sm_90a, debug\r\n// .entry comment(\r\n"
      ".extern .entry declared();\r\n.visible .func helper(){}\r\n.entry local(/*)*/){}\r\n"
      ".weak .entry\tshared\r\n{\r\n");
  CHECK(content.kernels == std::vector<std::string>{"local", "shared"});
  CHECK(content.arch.number() == "90a");
  CHECK_THROWS_AS(read_ptx("hello"), Error);
}

}  // namespace cuda_doctor::binaries::device_code_tests
