"""Adapts what plug-ins define to the registries. Their authors import `regpress.plugin` instead."""
