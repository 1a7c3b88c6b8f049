// Full and read-only disks, and a kernel cache that processes share.
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>

#include "child.hpp"
#include "cuda/disk_cache.hpp"

namespace onepass::test {
namespace {
namespace fs = std::filesystem;
using testing::ElementsAre;

/// A write past `bytes` then fails, or with SIG_DFL, kills the process in the middle of its file.
void limit_files_to(rlim_t bytes, sighandler_t action = SIG_IGN) {
  std::signal(SIGXFSZ, action);
  const rlimit no_core{0, 0};
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_CORE, &no_core);
  setrlimit(RLIMIT_FSIZE, &limit);
}

std::vector<fs::path> files_in(const fs::path& folder) { return {fs::directory_iterator(folder), {}}; }

std::vector<std::byte> value_for(int key) { return std::vector(20000 + key, static_cast<std::byte>(key)); }

class Disk : public testing::Test {
 protected:
  TemporaryFolder folder;
  fs::path cache_path = folder / "cache";
  Stream stream{Device::cpu()};
};

TEST_F(Disk, AWriteThatDoesNotFitKeepsTheOldFile) {
  const Array noise = upload(random_host(image_shape(Type::u8, 3, {200, 200})), stream);
  for (const char* name : {"a.npy", "a.png", "a.jpg", "a.tiff"}) {
    write_text(folder / name, "precious");
    in_child([&] {
      limit_files_to(10000);
      EXPECT_THAT([&] { write_array(folder / name, noise, stream); }, fails_with("cannot write " + folder / name));
    });
    EXPECT_EQ(read_text(folder / name), "precious");
    EXPECT_THAT(files_in(folder / ""), ElementsAre(folder / name));
    fs::remove(folder / name);
  }
  fs::create_symlink("/dev/full", folder / "full.npy");
  EXPECT_THAT([&] { write_array(folder / "full.npy", noise, stream); }, fails_with("No space left"));
}

TEST_F(Disk, AKilledWriterKeepsTheOldFileAndItsPrivacy) {
  write_text(folder / "a.npy", "precious");
  fs::permissions(folder / "a.npy", fs::perms::owner_read | fs::perms::owner_write);
  const Array zeros = Array::zeros(image_shape(Type::u8, 1, {200, 200}), stream);
  EXPECT_TRUE(WIFSIGNALED(status_of(start_child([&] {
    limit_files_to(10000, SIG_DFL);
    write_array(folder / "a.npy", zeros, stream);
  }))));
  EXPECT_EQ(read_text(folder / "a.npy"), "precious");
  for (const fs::path& file : files_in(folder / "")) EXPECT_EQ(fs::status(file).permissions(), fs::perms{0600});
}

TEST_F(Disk, TheCacheIsPrivateWhateverTheUmask) {
  in_child([&] {
    umask(0);
    cuda::DiskCache(cache_path / "inner/", 1 << 20).store("1", value_for(1));
  });
  EXPECT_EQ(fs::status(cache_path / "inner").permissions(), fs::perms{0700});
  EXPECT_EQ(fs::status(files_in(cache_path / "inner").at(0)).permissions(), fs::perms{0600});
}

TEST_F(Disk, AFullOrReadOnlyCacheStillAnswers) {
  constexpr uid_t nobody = 65534;
  const auto expect_only_old_entry = [&] {
    const cuda::DiskCache cache(cache_path, 1 << 20);
    cache.store("2", value_for(2));
    EXPECT_EQ(cache.find("1"), value_for(1));
    EXPECT_FALSE(cache.find("2"));
    EXPECT_EQ(files_in(cache_path).size(), 1);
  };
  in_child([&] {
    // Permissions do not hold root back.
    if (geteuid() == 0 && chown((folder / "").c_str(), nobody, nobody) == 0) {
      ASSERT_EQ(setuid(nobody), 0);
    }
    cuda::DiskCache(cache_path, 1 << 20).store("1", value_for(1));
    fs::permissions(cache_path, fs::perms{0500});
    if (geteuid() != 0) expect_only_old_entry();
    fs::permissions(cache_path, fs::perms{0700});
    limit_files_to(10000);
    expect_only_old_entry();
  });
}

TEST_F(Disk, ACacheThatCannotBeAFolderIsAMiss) {
  write_text(cache_path, "a file");
  for (const fs::path& path : {cache_path, cache_path / "inner"}) {
    const cuda::DiskCache cache(path, 1 << 20);
    cache.store("1", value_for(1));
    EXPECT_FALSE(cache.find("1"));
  }
  EXPECT_EQ(read_text(cache_path), "a file");
}

TEST_F(Disk, EightProcessesShareACacheWhileOneIsKilled) {
  constexpr std::uintmax_t cap = 200000;
  std::vector<pid_t> children(8);
  for (int process = 0; process < 8; ++process) {
    children[process] = start_child([&] {
      for (int round = 0; round < 100; ++round) {
        const int key = (round * (process + 1)) % 23;
        const cuda::DiskCache cache(cache_path, cap);
        if (process == 0 && round == 50) limit_files_to(10000, SIG_DFL);
        cache.store(std::to_string(key), value_for(key));
        const int other = round % 23;
        EXPECT_EQ(cache.find(std::to_string(other)).value_or(value_for(other)), value_for(other));
      }
    });
  }
  EXPECT_TRUE(WIFSIGNALED(status_of(children[0])));
  for (int process = 1; process < 8; ++process) EXPECT_EQ(status_of(children[process]), 0);

  // The half-written file goes once it is old.
  EXPECT_EQ(std::ranges::count_if(files_in(cache_path), is_temporary_file), 1);
  for (const fs::path& file : files_in(cache_path))
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(2));
  const cuda::DiskCache cache(cache_path, cap);
  cache.store("1", value_for(1));
  EXPECT_EQ(cache.find("1"), value_for(1));
  EXPECT_EQ(std::ranges::count_if(files_in(cache_path), is_temporary_file), 0);
  EXPECT_EQ(files_in(cache_path).size(), cap / 20100);
}

}  // namespace
}  // namespace onepass::test
