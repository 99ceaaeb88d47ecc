if Base.find_package("ChainRulesCore") === nothing
    skip("the rrules' tests", "ChainRulesCore is not on the load path")
else
    include("chainrules_cases.jl")
end
