using Microsoft.CodeAnalysis;

namespace Tenspan.Imports;

/// <summary>The pieces of source that take one parameter into C.</summary>
internal sealed class Argument(IParameterSymbol parameter, string rawType, string value, string holder = "")
{
    public string Declaration => $"{Modifier}{parameter.Type} {parameter.Name}";

    public string RawDeclaration => $"{rawType} {parameter.Name}";

    public string Initialization => parameter.RefKind == RefKind.Out ? $"{parameter.Name} = default;" : "";

    /// <summary>The head of a statement that keeps <see cref="Value"/> valid during the call.</summary>
    public string Holder => holder;

    public string Value => value;

    private string Modifier => parameter.RefKind switch
    {
        RefKind.None => "",
        RefKind.Out => "out ",
        RefKind.Ref => "ref ",
        _ => "in ",
    };

    public static Argument For(IParameterSymbol parameter)
    {
        (string name, string held) = (parameter.Name, $"{parameter.Name}Held");
        Argument Pinned(string source) => new(parameter, "void*", held, $"fixed (void* {held} = {source})");
        Argument Held(string type) => new(parameter, "nint", $"{held}.Raw", $"using ({type} {held} = new({name}))");

        return parameter switch
        {
            { RefKind: not RefKind.None } => Pinned($"&{name}"),
            { Type.Name: "Span" or "ReadOnlySpan" } => Pinned(name),
            { Type.SpecialType: SpecialType.System_String } => Pinned($"Utf8Texts.Terminated({name})"),
            { Type: IArrayTypeSymbol } => Held("Utf8Texts"),
            { Type.IsReferenceType: true } => Held("Borrowed"),
            _ => new(parameter, parameter.Type.ToString(), name),
        };
    }
}
