// The binary formats.

#include <memory>
#include <string>

#include "handles.hpp"
#include "tenspan/io/npy.hpp"
#include "tenspan/io/npz.hpp"
#include "tenspan/io/safetensors.hpp"

using namespace tenspan;
using namespace tenspan::detail;
using namespace tenspan::detail::c;

struct TenspanArchive : Counted {
  TenspanArchive(std::unique_ptr<const io::Archive> opened, io::Metadata texts)
      : file(std::move(opened)), metadata(std::move(texts)) {}

  const std::unique_ptr<const io::Archive> file;
  const io::Metadata metadata;
};

namespace {

bool asks_for_mapping(std::int32_t access) {
  if (access != TENSPAN_LOAD && access != TENSPAN_MAP) fail<ValueError>("{} is no way to access a file", access);
  return access == TENSPAN_MAP;
}

NamedTensors named(const char* const* names, TenspanTensorHandle* const* tensors, std::int64_t count) {
  return paired<NamedTensors>(names, tensors, count,
                              [](const TenspanTensorHandle* tensor) { return on_host(tensor_of(tensor, "tensors")); });
}

}  // namespace

TenspanStatus tenspan_load_npy(const char* path, int32_t access, TenspanTensorHandle** result) {
  return give_tensor(result, [&] {
    const std::filesystem::path file = required_path(path);
    return asks_for_mapping(access) ? io::map_npy(file) : io::load_npy(file);
  });
}

TenspanStatus tenspan_save_npy(const char* path, const TenspanTensorHandle* tensor) {
  return guarded([&] { io::save_npy(required_path(path), on_host(tensor_of(tensor))); });
}

TenspanStatus tenspan_open_npz(const char* path, TenspanArchive** result) {
  return give(result, [&] { return new TenspanArchive(std::make_unique<io::NpzFile>(required_path(path)), {}); });
}

TenspanStatus tenspan_open_safetensors(const char* path, TenspanArchive** result) {
  return give(result, [&] {
    auto file = std::make_unique<io::SafetensorsFile>(required_path(path));
    io::Metadata metadata = file->metadata();
    return new TenspanArchive(std::move(file), std::move(metadata));
  });
}

void tenspan_retain_archive(TenspanArchive* archive) { retain(archive); }

void tenspan_release_archive(TenspanArchive* archive) { release(archive); }

TenspanStatus tenspan_list_members(const TenspanArchive* archive, TenspanTextVisitor visit, void* user) {
  return guarded([&] {
    required(visit, "visit");
    for (const std::string& name : required(archive, "archive").file->names()) visit(user, name.c_str(), "");
  });
}

TenspanStatus tenspan_list_metadata(const TenspanArchive* archive, TenspanTextVisitor visit, void* user) {
  return guarded([&] {
    required(visit, "visit");
    for (const auto& [key, text] : required(archive, "archive").metadata) visit(user, key.c_str(), text.c_str());
  });
}

TenspanStatus tenspan_load_member(const TenspanArchive* archive, const char* name, int32_t access,
                                  TenspanTensorHandle** result) {
  return give_tensor(result, [&] {
    const io::Archive& file = *required(archive, "archive").file;
    required(name, "name");
    return asks_for_mapping(access) ? file.map(name) : file.load(name);
  });
}

TenspanStatus tenspan_save_npz(const char* path, const char* const* names, TenspanTensorHandle* const* tensors,
                               int64_t count, int32_t compress) {
  return guarded([&] {
    io::save_npz(required_path(path), named(names, tensors, count),
                 compress != 0 ? io::Compression::deflated : io::Compression::stored);
  });
}

TenspanStatus tenspan_save_safetensors(const char* path, const char* const* names, TenspanTensorHandle* const* tensors,
                                       int64_t count, const char* const* keys, const char* const* texts,
                                       int64_t metadata_count) {
  return guarded([&] {
    const auto checked = [](const char* text) { return required_text(text, "texts"); };
    io::save_safetensors(required_path(path), named(names, tensors, count),
                         paired<io::Metadata>(keys, texts, metadata_count, checked));
  });
}
