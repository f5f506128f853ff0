using System.Collections.Immutable;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Tenspan.Analyzers;

/// <summary>An analyzer that looks at operations of some kinds, in generated code too.</summary>
internal abstract class OperationAnalyzer(DiagnosticDescriptor[] rules, OperationKind[] kinds) : DiagnosticAnalyzer
{
    public sealed override ImmutableArray<DiagnosticDescriptor> SupportedDiagnostics => rules.ToImmutableArray();

    public sealed override void Initialize(AnalysisContext context)
    {
        context.EnableConcurrentExecution();
        context.ConfigureGeneratedCodeAnalysis(
            GeneratedCodeAnalysisFlags.Analyze | GeneratedCodeAnalysisFlags.ReportDiagnostics);
        context.RegisterOperationAction(Check, kinds);
    }

    protected abstract void Check(OperationAnalysisContext context);
}
