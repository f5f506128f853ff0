using System.Reflection;
using System.Runtime.InteropServices;

namespace Tenspan.Tests;

/// <summary>Runs the facts and theories of the classes that the arguments name, or of all that have no trait.</summary>
internal static class Runner
{
    // Mono takes any word on a stack for a reference, so an idle thread may keep a tensor. The same assemblies are
    // therefore run on .NET's precise collector too.
    private static readonly bool CanCountLeaks = Type.GetType("Mono.Runtime") is null;

    private static int Main(string[] classes)
    {
        bool[] results =
        [
            .. from type in typeof(Runner).Assembly.GetExportedTypes()
               where classes.Length == 0 ? !type.IsDefined(typeof(TraitAttribute)) : classes.Contains(type.Name)
               from method in type.GetMethods()
               where method.IsDefined(typeof(FactAttribute))
               from arguments in Cases(method)
               select Passes(method, arguments),
        ];
        int failed = results.Count(passed => !passed);
        Console.WriteLine($"{results.Length - failed} passed, {failed} failed on {RuntimeInformation.FrameworkDescription}");
        return results.Length > 0 && failed == 0 ? 0 : 1;
    }

    private static IEnumerable<object[]> Cases(MethodInfo method) =>
        method.IsDefined(typeof(TheoryAttribute))
            ? method.GetCustomAttributes<Xunit.Sdk.DataAttribute>().SelectMany(data => data.GetData(method))
            : [[]];

    private static bool Passes(MethodInfo method, object[] arguments)
    {
        try
        {
            object tests = Activator.CreateInstance(method.DeclaringType!)!;
            (method.Invoke(tests, arguments) as Task)?.GetAwaiter().GetResult();
            if (CanCountLeaks) (tests as IDisposable)?.Dispose();
            return true;
        }
        catch (Exception error)
        {
            Console.WriteLine($"FAILED {method.DeclaringType!.Name}.{method.Name}({string.Join(", ", arguments)})");
            Console.WriteLine(error is TargetInvocationException ? error.InnerException : error);
            return false;
        }
    }
}
