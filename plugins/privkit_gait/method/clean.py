def clean_latent(problem): raise NotImplementedError
