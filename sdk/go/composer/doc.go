// Cloud Composer environments, with Python packages that can fail and be mended without a rebuild.
package composer
