include(joinpath(pkgdir(Millrace), "examples", "register.jl"))

@testset "registration recovers the known transform" begin
    (; found, known) = Registration.main(devnull)
    @test maximum(abs, known - Registration.identity_transform()) > 0.2
    @test maximum(abs, found - known) < 1e-3  # a twentieth of a pixel
end
