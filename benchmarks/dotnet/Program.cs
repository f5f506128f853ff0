// Races the cases whose names match the arguments, and prints Markdown. BenchmarkDotNet times one method after
// another, so it is run several times over, and each method's best median counts.
using BenchmarkDotNet.Configs;
using BenchmarkDotNet.Jobs;
using BenchmarkDotNet.Loggers;
using BenchmarkDotNet.Reports;
using BenchmarkDotNet.Running;
using BenchmarkDotNet.Toolchains.InProcess.Emit;
using Perfolizer.Horology;
using Tenspan;
using Tenspan.Benchmarks;

const int Rounds = 7;

NativeRuntime.ThreadCount = 1;
TorchSharp.torch.set_num_threads(1);
Job job = Job.Default.WithToolchain(InProcessEmitToolchain.Instance)
    .WithIterationTime(TimeInterval.FromMilliseconds(100)).WithWarmupCount(3).WithIterationCount(5).WithUnrollFactor(1);
IConfig config = ManualConfig.CreateEmpty().AddJob(job).AddLogger(NullLogger.Instance)
    .WithArtifactsPath(Path.Combine(AppContext.BaseDirectory, "results")).WithOptions(ConfigOptions.DisableLogFile);
Type[] cases = [typeof(SmallAdd), typeof(Exp), typeof(Tanh), typeof(Sum), typeof(MatMul), typeof(Image)];

Console.WriteLine($"Kernels: {NativeRuntime.InstructionSet}\n");
Console.WriteLine("| Case | Elements or side | Contender | µs | Tenspan's time over it |\n|---|---:|---|---:|---:|");
foreach (Type race in cases.Where(type => args.Length == 0 || args.Contains(type.Name)))
{
    BenchmarkReport[] reports =
        [.. Enumerable.Range(0, Rounds).SelectMany(_ => BenchmarkRunner.Run(race, config).Reports)];
    foreach (var size in reports.GroupBy(report => report.BenchmarkCase.Parameters[nameof(Race.Size)]))
    {
        Dictionary<string, double> best = size.GroupBy(report => report.BenchmarkCase.Descriptor.WorkloadMethod.Name)
            .ToDictionary(method => method.Key, method => method.Min(Microseconds));
        foreach ((string name, double time) in best)
        {
            Console.WriteLine($"| {race.Name} | {size.Key} | {name} | {time:F3} | {best["Tenspan"] / time:F2} |");
        }
    }
}

static double Microseconds(BenchmarkReport report) =>
    report.ResultStatistics?.Median / 1000
    ?? throw new InvalidOperationException($"{report.BenchmarkCase.DisplayInfo} failed.");
