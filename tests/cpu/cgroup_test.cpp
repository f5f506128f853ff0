#include "tenspan/cpu/threads/cgroup.hpp"
#include "core/checks.hpp"

namespace core_tests {
namespace {

class CgroupQuota : public testing::Test {
 protected:
  std::int64_t cores_for(const std::string& membership) const {
    return ts::detail::apply_cgroup_quota(16, mount.path().c_str(), membership.c_str());
  }

  TemporaryFolder mount;
};

TEST_F(CgroupQuota, NoFilesMeanNoLimit) {
  for (const char* membership : {"", "0::/\n", "0::/absent/group\n", "nonsense"}) EXPECT_EQ(cores_for(membership), 16);
}

TEST_F(CgroupQuota, RoundsUpAndNeverAddsCores) {
  const std::pair<const char*, int> cases[] = {
      {"200000 100000\n", 2},        {"200001 100000\n", 3}, {"1000 100000\n", 1}, {"9900000 100000", 16},
      {"max 100000\n", 16},          {"100000 0", 16},       {"100000", 16},       {"", 16},
      {"99999999999999999999 1", 16}};
  for (const auto& [text, cores] : cases) {
    mount.write("cpu.max", text);
    EXPECT_EQ(cores_for("0::/\n"), cores) << text;
  }
}

TEST_F(CgroupQuota, TheTightestAncestorDecides) {
  mount.write("outer/cpu.max", "300000 100000\n");
  mount.write("outer/middle/cpu.max", "max 100000\n");
  mount.write("outer/middle/inner/cpu.max", "800000 100000\n");
  mount.write("sibling/cpu.max", "100000 100000\n");
  EXPECT_EQ(cores_for("0::/outer/middle/inner\n"), 3);
  EXPECT_EQ(cores_for("1:name=systemd:/sibling\n0::/outer/middle/inner\n"), 3);
}

TEST_F(CgroupQuota, ReadsVersionOneInsideAContainer) {
  mount.write("cpu/cpu.cfs_period_us", "100000\n");
  mount.write("cpu/cpu.cfs_quota_us", "250000\n");
  EXPECT_EQ(cores_for("4:cpu,cpuacct:/container/name\n"), 3);
  mount.write("cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cores_for("4:cpu,cpuacct:/container/name\n"), 16);
}

TEST_F(CgroupQuota, ReadsVersionOneInANestedGroup) {
  mount.write("cpu/batch/job/cpu.cfs_period_us", "100000\n");
  mount.write("cpu/batch/job/cpu.cfs_quota_us", "400000\n");
  EXPECT_EQ(cores_for("5:cpuset:/\n4:cpu,cpuacct:/batch/job\n0::/\n"), 4);
}

}  // namespace
}  // namespace core_tests
