using Mono.Cecil;
using Mono.Cecil.Cil;

namespace Tenspan.Tests;

/// <summary>Reads the assembly, and holds it to what IL2CPP can translate.</summary>
public sealed class AheadOfTimeTests
{
    private static readonly ModuleDefinition Module = ModuleDefinition.ReadModule(typeof(AnyTensor).Assembly.Location);

    private static IEnumerable<MethodDefinition> Methods => Module.GetTypes().SelectMany(type => type.Methods);

    [Fact]
    public void ItNeedsNoOtherAssembly() => Assert.Equal("netstandard", Assert.Single(Module.AssemblyReferences).Name);

    [Fact]
    public void ItEmitsNoCode() => Assert.DoesNotContain(
        Module.GetTypeReferences(), type => type.Namespace is "System.Reflection.Emit" or "System.Linq.Expressions");

    [Fact]
    public void ItCallsThroughNoFunctionPointer() =>
        Assert.DoesNotContain(Methods.SelectMany(Instructions), step => step.OpCode == OpCodes.Calli);

    [Fact]
    public void OnlyNumbersAndPointersCrossIntoC()
    {
        MethodDefinition[] imports = [.. Methods.Where(method => method.IsPInvokeImpl)];
        Assert.InRange(imports.Length, 90, int.MaxValue);
        Assert.All(imports, import => Assert.True(IsPlain(import) && import.PInvokeInfo.IsCallConvCdecl, import.Name));
    }

    [Fact]
    public void EveryCallbackIsStaticMarkedAndNotGeneric()
    {
        MethodDefinition maker = Assert.Single(Methods, method => Calls(method, "GetFunctionPointerForDelegate"));
        Assert.Equal("AddressOf", maker.Name);
        MethodDefinition[] callbacks =
        [
            .. from method in Methods
               where Calls(method, maker.Name)
               from step in Instructions(method)
               where step.OpCode == OpCodes.Ldftn
               select ((MethodReference)step.Operand).Resolve(),
        ];
        Assert.Equal(maker.DeclaringType.Properties.Count, callbacks.Length);
        Assert.All(callbacks, callback =>
        {
            Assert.True(callback.IsStatic && IsPlain(callback), callback.Name);
            CustomAttribute mark = Assert.Single(callback.CustomAttributes);
            Assert.Equal("MonoPInvokeCallbackAttribute", mark.AttributeType.Name);
            TypeDefinition type = ((TypeReference)mark.ConstructorArguments[0].Value).Resolve();
            Assert.Equal(Signature(callback), Signature(type.Methods.Single(method => method.Name == "Invoke")));
        });
    }

    private static IEnumerable<Instruction> Instructions(MethodDefinition method) => method.Body?.Instructions ?? [];

    private static bool Calls(MethodDefinition method, string name) =>
        Instructions(method).Any(step => step.Operand is MethodReference called && called.Name == name);

    private static IEnumerable<TypeReference> Types(MethodDefinition method) =>
        method.Parameters.Select(parameter => parameter.ParameterType).Append(method.ReturnType);

    private static string Signature(MethodDefinition method) => string.Join(", ", Types(method));

    private static bool IsPlain(MethodDefinition method) =>
        !method.HasGenericParameters && !method.DeclaringType.HasGenericParameters && Types(method).All(IsPlain);

    private static bool IsPlain(TypeReference type) =>
        type is { IsPointer: true } or { MetadataType: MetadataType.Void } or TypeDefinition { IsEnum: true }
            or { IsPrimitive: true, MetadataType: not (MetadataType.Boolean or MetadataType.Char) };
}
