echo {{ tomorrow_ds }}
