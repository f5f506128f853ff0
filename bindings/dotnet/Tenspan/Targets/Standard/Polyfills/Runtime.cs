using System.Diagnostics;

namespace Tenspan;

/// <summary>What later runtimes have for enums, files, time and threads.</summary>
internal static class Runtime
{
    extension(Enum)
    {
        public static string[] GetNames<TEnum>() where TEnum : Enum => Enum.GetNames(typeof(TEnum));

        public static bool IsDefined<TEnum>(TEnum value) where TEnum : Enum => Enum.IsDefined(typeof(TEnum), value);
    }

    extension(Path)
    {
        public static bool Exists(string path) => File.Exists(path) || Directory.Exists(path);
    }

    extension(Stopwatch)
    {
        public static TimeSpan GetElapsedTime(long start) =>
            TimeSpan.FromSeconds((double)(Stopwatch.GetTimestamp() - start) / Stopwatch.Frequency);
    }

    public static void UnsafeStart(this Thread thread) => thread.Start();

    public static CancellationTokenRegistration UnsafeRegister(
        this CancellationToken token, Action<object?> callback, object state) =>
        token.Register(callback, state);
}
