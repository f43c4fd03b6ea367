site_name: cablefield
site_dir: target/site
strict: true
exclude_docs: "*.py"
theme:
  name: readthedocs
validation:
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [crates/python]
          options:
            inherited_members: true
            members_order: __all__
            filters: ["!^_"]
            merge_init_into_class: true
            show_bases: false
            show_root_toc_entry: false
            show_source: false
            extensions: [unpack_typeddict]
nav:
  - Home: index.md
  - tutorial.md
  - gallery.md
  - Models and graphs: [models.md, domains.md, files.md, analogy.md, loops.md]
  - One field: [exploring.md, geometry.md, saved-fields.md]
  - Many fields: [studies.md, machines.md]
  - Python: [python.md, reference.md]
  - Evidence: [validation.md, solvers.md, performance.md]
