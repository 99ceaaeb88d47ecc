function skip(what, why)
    println("Skipped $what: $why")
    @test false skip = true
end

"Tests that `call` throws a `type` whose text holds `text`."
macro test_refuses(type, text, call)
    check = :(is_refusal($type, $text, try $call; nothing catch e; e end))
    return esc(Expr(:macrocall, Symbol("@test"), __source__, check))
end

function is_refusal(type, text, outcome)
    outcome isa Exception || return false
    return outcome isa type && occursin(text, sprint(showerror, outcome)) || throw(outcome)
end

"Whether the arrays agree, element by element, to `tolerance` of the largest expected value."
function agree(got::AbstractArray, expected::AbstractArray, tolerance=1e-12)
    size(got) == size(expected) || return false
    return within(Vector{Float64}(vec(got)), Vector{Float64}(vec(expected)), tolerance)
end

function within(got, expected, tolerance)
    return maximum(abs, got - expected; init=0.0) <= tolerance * maximum(abs, expected; init=0.0)
end

"The gradient of `sum(f(x) .* dy)`, by central differences."
function numerical_gradient(f, x::Array{Float64}, dy; h=1e-6)
    gradient = similar(x)
    for i in eachindex(x)
        above, below = copy(x), copy(x)
        above[i] += h
        below[i] -= h
        gradient[i] = sum((f(above) - f(below)) .* dy) / 2h
    end
    return gradient
end

# A step of 1e-6 magnifies rounding errors of 1e-16 to 1e-10 a term, over some hundred terms.
const DIFFERENCE_TOLERANCE = 1e-7

row(values) = reshape(collect(Float64, values), :, 1, 1)
